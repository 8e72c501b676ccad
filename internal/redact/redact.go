// Package redact finds secrets and personal details in text and removes them.
//
// Secrets are known by gitleaks' rules, which are loaded at first use. A rule is
// compiled and run only near one of its keywords. All functions are safe for
// concurrent use.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"replaybench/internal/secrets"
)

// A Finding is one secret.
type Finding struct {
	// Rule names the kind of secret, such as "github-pat".
	Rule   string
	Secret string
}

// Text returns text with [secrets.Mask] in place of each secret.
func Text(text string) string { return Without(text, Find(text)) }

// Without masks every occurrence of these findings, also where nothing around
// it tells that it is a secret.
func Without(text string, found []Finding) string {
	// Longest first, so that one secret inside another leaves no remainder.
	byLength := func(a, b Finding) int { return len(b.Secret) - len(a.Secret) }
	if !slices.IsSortedFunc(found, byLength) {
		found = slices.SortedFunc(slices.Values(found), byLength)
	}
	for _, f := range found {
		text = strings.ReplaceAll(text, f.Secret, secrets.Mask)
	}
	return text
}

// Exempt reports whether a file is of a kind that is full of false alarms, such
// as a lock file.
func Exempt(path string) bool { return loadRules().exempt().MatchString(path) }

// Find returns the distinct secrets in text, longest first.
func Find(text string) []Finding {
	const shortestSecret = 8
	if len(text) < shortestSecret {
		return nil
	}
	set := loadRules()
	found := privateKeys(text)
	for r, windows := range set.windows(text) {
		for _, w := range windows {
			found = append(found, r.find(text[w.start:w.end], set.Allowlist)...)
		}
	}
	isGeneric := func(f Finding) int { return strings.Count(f.Rule, genericRule) }
	slices.SortFunc(found, func(a, b Finding) int {
		return cmp.Or(len(b.Secret)-len(a.Secret), strings.Compare(a.Secret, b.Secret), isGeneric(a)-isGeneric(b), strings.Compare(a.Rule, b.Rule))
	})
	return slices.CompactFunc(found, func(a, b Finding) bool { return a.Secret == b.Secret })
}

type window struct{ start, end int }

// windows returns, for each rule, the stretches of text around its keywords.
func (set *ruleSet) windows(text string) map[*rule][]window {
	// A value may stand on the line after its name, and a token may be very long.
	const behind, ahead, longestToken = 128, 48, 16 << 10
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	windows := map[*rule][]window{}
	set.keywords.Walk(lower, func(last, _, keyword int64) bool {
		at := int(last)
		start := max(0, at-behind)
		start += strings.LastIndexByte(text[start:at], '\n') + 1
		for _, r := range set.byKeyword[keyword] {
			end := min(len(text), at+ahead)
			if strings.HasPrefix(r.ID, "curl-") {
				end = min(len(text), at+8*behind)
			}
			rest := text[end:min(len(text), end+longestToken)]
			if line := strings.IndexByte(rest, '\n'); line >= 0 {
				rest = rest[:line]
			}
			end += len(rest)
			if have := windows[r]; len(have) > 0 && have[len(have)-1].end >= start {
				have[len(have)-1].end = max(end, have[len(have)-1].end)
			} else {
				windows[r] = append(have, window{start, end})
			}
		}
		return true
	})
	return windows
}

func (r *rule) find(text string, global *allowlist) (found []Finding) {
	for _, groups := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		secret := r.secretOf(text, groups)
		if entropy(secret) <= r.Entropy {
			continue
		}
		lineStart := strings.LastIndexByte(text[:groups[0]], '\n') + 1
		line, _, _ := strings.Cut(text[lineStart:], "\n")
		// The allowlists expect the whole name that a keyword is a part of.
		match := text[len(strings.TrimRightFunc(text[:groups[0]], inName)):groups[1]]
		allows := func(a *allowlist) bool { return a.allows(secret, match, line) }
		if !allows(global) && !slices.ContainsFunc(r.Allowlists, allows) && !strings.Contains(line, "gitleaks:allow") {
			found = append(found, Finding{r.ID, secret})
		}
	}
	return found
}

func inName(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '.' || c == '-'
}

// secretOf returns the rule's secret group, or else the first that matched.
func (r *rule) secretOf(text string, groups []int) string {
	for i := max(r.SecretGroup, 1); 2*i < len(groups); i++ {
		if start, end := groups[2*i], groups[2*i+1]; end > start {
			return text[start:end]
		}
	}
	return text[groups[0]:groups[1]]
}

// privateKey also matches a key whose end was cut off, or whose lines are numbered.
var privateKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN[ A-Z0-9]*PRIVATE KEY[ A-Z]*-----` +
		`(?:(?:\s|\\[nr]|[\w-]+: [^\n]*\n)*(?:(?:\s|\\[nr]|[-+>"',]|\d+[→\t:|])*[A-Za-z0-9+/=]{16,})+)` +
		`(?:[^-]{0,64}-{5,6}END[ A-Z0-9]*-----)?`)
})

func privateKeys(text string) (found []Finding) {
	if strings.Contains(text, "PRIVATE KEY") {
		for _, key := range privateKey().FindAllString(text, -1) {
			found = append(found, Finding{"private-key", key})
		}
	}
	return found
}

// Preload loads the rules, which the first use would otherwise wait for.
func Preload() { loadRules() }
