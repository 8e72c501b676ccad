package scrub

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"replaybench/fixtures/session"
	"replaybench/internal/redact"
	"replaybench/internal/secrets"
)

// Root is where every imported session says that its repository lay.
const Root = "/repo"

// longestOutput is how many bytes of a tool's output or argument are kept.
const longestOutput = 2000

// A Cleaner cleans text with what it learnt from one session.
type Cleaner struct {
	root        *regexp.Regexp
	found       []redact.Finding
	environment secrets.Set
}

// NewCleaner learns the secrets of a session whose repository lay at root. One
// that is recognised in any place is removed from all.
func NewCleaner(s *session.Session, root string) *Cleaner {
	c := &Cleaner{root: spellings(root), environment: secrets.FromEnvironment()}
	seen := map[string]bool{}
	rewrite(s, func(name, text string, _ bool) string {
		if name != "" && !strings.ContainsAny(text, " \n") {
			text = name + `="` + text + `"`
		}
		if !seen[text] {
			seen[text], c.found = true, append(c.found, redact.Find(text)...)
		}
		return ""
	})
	slices.SortFunc(c.found, func(a, b redact.Finding) int { return strings.Compare(a.Secret, b.Secret) })
	c.found = slices.CompactFunc(c.found, func(a, b redact.Finding) bool { return a.Secret == b.Secret })
	slices.SortStableFunc(c.found, func(a, b redact.Finding) int { return len(b.Secret) - len(a.Secret) })
	return c
}

// Session returns a cleaned copy of the session, or of an excerpt from it.
func (c *Cleaner) Session(s *session.Session) *session.Session {
	clean := rewrite(s, func(_, text string, bulky bool) string {
		if text = c.known(text); bulky {
			return trim(text)
		}
		return text
	})
	moveToRoot(clean)
	return clean
}

// Text cleans further text, such as a commit's subject.
func (c *Cleaner) Text(text string) string { return redact.Text(c.known(text)) }

func (c *Cleaner) known(text string) string {
	text = c.environment.Text(redact.Without(text, c.found))
	if prefix, _ := c.root.LiteralPrefix(); strings.Contains(text, prefix) {
		text = c.relocate(text)
	}
	return redact.Personal(text)
}

// Secret returns the kind of a secret that text holds, or "". Without scan it looks
// only for those that it already knows.
func (c *Cleaner) Secret(text string, scan bool) string {
	found := c.found
	if scan {
		found = slices.Concat(redact.Find(text), found)
	}
	if at := slices.IndexFunc(found, func(f redact.Finding) bool { return strings.Contains(text, f.Secret) }); at >= 0 {
		return found[at].Rule
	}
	if c.environment.In([]byte(text)) {
		return "a variable of this environment"
	}
	return ""
}

// trim keeps the two ends of a long text.
func trim(text string) string {
	if len(text) <= longestOutput {
		return text
	}
	head, tail := longestOutput/2, len(text)-longestOutput/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return text[:head] + "\n[…]\n" + text[tail:]
}
