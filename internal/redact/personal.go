package redact

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"replaybench/fixtures/session"
)

var (
	homeFolder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[^\w./~-]|\\[nt]|://)(?:(?:/var|/export|/mnt/[a-z]|/[a-z]|/System/Volumes/Data)?/(?:home|Users)/[\w.@-]*\w|/root\b|[A-Za-z]:[\\/]+Users[\\/]+[\w.@-]*\w)`)
	})
	// inHome matches the rest of a path that leads to a file, or to a folder that homes have.
	inHome = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^/(?:\.\w|(?i:desktop|documents|downloads|library|pictures|src|code|dev|work|workspace|git|go|repos|projects)/|[\w./@+-]+\.[a-z]\w*\b)`)
	})
	// ofRoute matches the words ahead of a route, or the start of an import's alias.
	ofRoute = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\b(?:GET|POST|PUT|PATCH|DELETE|(?i:routes?|endpoints?|urls?|redirects?|navigates?|links?))\b.{0,24}|@)$`)
	})
	// dashedHome is a home folder as agents spell it in the names of their own folders.
	dashedHome = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([/\\](?:[A-Z]-|-)?-(?:home|Users)-)[\w.]+`) })
	address    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[\w.%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}\b(?:\(\w*[,)])?`)
	})
	// impersonal matches what only looks like a person's address.
	impersonal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^git@|\.\.|[@.]example\.(?:com|org|net)$|\.(?:test|example|invalid|localhost|png|jpe?g|svg|webp)$`)
	})
)

// NoAddress stands for an e-mail address.
const NoAddress = "[e-mail]"

// Personal returns text with ~ for all that may be a home folder, and with no e-mail address.
func Personal(text string) string {
	return withoutPeople(text, func(_, _, _ string) bool { return true })
}

// People holds the names of the home folders that a session worked in.
type People map[string]bool

// PeopleOf finds those names in the session's folders and in the paths of its calls.
func PeopleOf(s *session.Session) People {
	people := People{}
	learn := func(paths ...string) {
		for _, path := range paths {
			if at := homeFolder().FindStringIndex(path); at != nil && at[0] == 0 {
				people[lastName(path[:at[1]])] = true
			}
		}
	}
	learn(s.Dir, os.Getenv("HOME"))
	for _, e := range s.Events {
		learn(e.Dir)
		learn(e.Paths...)
		for _, input := range e.Inputs {
			learn(input.Name)
		}
	}
	return people
}

func lastName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// Text is Personal for what a model is asked. It leaves a path that may as well be a
// route, such as /home/dashboard or /Users/42.
func (p People) Text(text string) string {
	return withoutPeople(text, func(before, home, after string) bool {
		switch name := lastName(home); {
		case p[name], strings.Contains(home, ":"):
			return true
		case name == "root", strings.Trim(name, "0123456789") == "", ofRoute().MatchString(before[max(0, len(before)-64):]):
			return false
		default:
			return inHome().MatchString(after) || strings.Contains(home, "/Users/") && strings.HasPrefix(after, "/") ||
				strings.Contains(name, ".") && strings.HasPrefix(after, "/") || strings.HasSuffix(before, "HOME=") || strings.HasSuffix(before, "cd ")
		}
	})
}

// withoutPeople replaces the addresses in a text, and the home folders that isHome confirms
// from each one and the rest of its line.
func withoutPeople(text string, isHome func(before, home, after string) bool) string {
	text = byLine(text, []string{"home", "Users", "/root"}, func(line string) string {
		var out strings.Builder
		done := 0
		for _, at := range homeFolder().FindAllStringSubmatchIndex(line, -1) {
			if isHome(line[:at[3]], line[at[3]:at[1]], line[at[1]:]) {
				out.WriteString(line[done:at[3]] + "~")
				done = at[1]
			}
		}
		return dashedHome().ReplaceAllString(out.String()+line[done:], "${1}user")
	})
	return byLine(text, []string{"@"}, func(line string) string {
		return address().ReplaceAllStringFunc(line, func(match string) string {
			if !isAddress(match) {
				return match
			}
			return NoAddress
		})
	})
}

// isAddress tells an address from code such as a@b.transpose().
func isAddress(match string) bool {
	ending := strings.ToLower(match[strings.LastIndex(match, ".")+1:])
	_, public := publicsuffix.PublicSuffix("a." + ending)
	return (public || slices.Contains([]string{"local", "internal", "corp", "lan"}, ending)) && !impersonal().MatchString(match)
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
	`credentials(?:\.json)?|secrets\.(?:ya?ml|json|toml)|id_(?:rsa|ecdsa|ed25519)|\.dev\.vars|[\w.-]+\.(?:env|pem|key|tfvars))$`)

// HoldsCredentials reports whether a path is of a file that usually does. No rule
// knows all that such a file holds.
func HoldsCredentials(name string) bool {
	return credentialFile.MatchString(name) && !slices.Contains([]string{".example", ".sample", ".template"}, path.Ext(name))
}
