package redact

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	homeFolder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^\w./~-]|\\[nt]|://)(?:(?:/var|/export|/mnt/[a-z]|/[a-z]|/System/Volumes/Data)?/(?:home|Users)/[\w.@-]*\w|/root\b|[A-Za-z]:[\\/]+Users[\\/]+[\w.@-]*\w)`)
	})
	// dashedHome is a home folder as agents spell it in the names of their own folders.
	dashedHome = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([/\\](?:[A-Z]-|-)?-(?:home|Users)-)[\w.]+`) })
	address    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w.%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b`) })
	// impersonal matches what only looks like a person's address.
	impersonal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^git@|[@.]example\.(?:com|org|net)$|\.(?:test|example|invalid|localhost|png|jpe?g|svg|webp)$`)
	})
)

// Personal returns text with ~ for each home folder, and with no e-mail address.
func Personal(text string) string {
	text = byLine(text, []string{"home", "Users", "/root"}, func(line string) string {
		return dashedHome().ReplaceAllString(homeFolder().ReplaceAllString(line, "$1~"), "${1}user")
	})
	return byLine(text, []string{"@"}, func(line string) string {
		return address().ReplaceAllStringFunc(line, func(match string) string {
			if impersonal().MatchString(match) {
				return match
			}
			return "[e-mail]"
		})
	})
}

// byLine changes only the lines that hold one of the marks.
func byLine(text string, marks []string, change func(line string) string) string {
	marked := func(s string) bool {
		for _, mark := range marks {
			if strings.Contains(s, mark) {
				return true
			}
		}
		return false
	}
	if !marked(text) {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		if marked(line) {
			line = change(line)
		}
		out.WriteString(line)
	}
	return out.String()
}

var credentialFile = regexp.MustCompile(`(?:^|/)(?:\.env(?:\.[\w.-]+|rc)?|\.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|git-credentials)|` +
	`credentials(?:\.json)?|secrets\.(?:ya?ml|json|toml)|id_(?:rsa|ecdsa|ed25519)|[\w.-]+\.(?:pem|key|tfvars))$`)

// HoldsCredentials reports whether a path is of a file that usually does. No rule
// knows all that such a file holds.
func HoldsCredentials(name string) bool {
	return credentialFile.MatchString(name) && !slices.Contains([]string{".example", ".sample", ".template"}, path.Ext(name))
}
