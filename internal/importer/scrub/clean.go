package scrub

import (
	"regexp"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/redact"
)

// Root is where every imported session says that its repository lay.
const Root = "/repo"

// A Cleaner cleans text with what it learnt from one session.
type Cleaner struct {
	roots   []root
	secrets *redact.Secrets
	people  redact.People
}

// NewCleaner learns the secrets of a session whose repository lay at roots, longest first.
func NewCleaner(s *session.Session, roots ...string) *Cleaner {
	return &Cleaner{roots: rootsAt(roots), secrets: redact.FromEnvironment().LearnSession(s), people: redact.PeopleOf(s)}
}

// Session returns a cleaned copy of the session, or of an excerpt from it. work is the
// case's diffs, which are never cleaned. What a replay is sent keeps the paths and
// addresses that they hold, since the task is about those.
func (c *Cleaner) Session(s *session.Session, work string) *session.Session {
	clean := redact.Rewrite(s, func(key, text string) string { return c.impersonal(c.secrets.Value(key, text)) })
	for i, e := range s.Events {
		if isSaid(e.Kind) {
			clean.Events[i].Text, clean.Events[i].Typed = c.said(e.Text, work), c.said(e.Typed, work)
		}
		for j, input := range e.Inputs {
			clean.Events[i].Inputs[j].Text = c.said(input.Text, work)
		}
	}
	slim(clean)
	c.moveToRoot(clean, s)
	return clean
}

// pathOrAddress matches a word that may be either.
var pathOrAddress = regexp.MustCompile(`[\w.%+~:-]*[/\\@][\w.%+~:/\\@-]*\w`)

// said cleans a text without changing what it asks for.
func (c *Cleaner) said(text, work string) string {
	clean := func(text string) string { return c.people.Text(c.relocate(text)) }
	text = c.secrets.Text(text)
	var out strings.Builder
	done := 0
	for _, at := range pathOrAddress.FindAllStringIndex(text, -1) {
		if word := text[at[0]:at[1]]; clean(word) != word && holdsWhole(work, word) {
			out.WriteString(clean(text[done:at[0]]) + word)
			done = at[1]
		}
	}
	return out.String() + clean(text[done:])
}

// holdsWhole reports whether a text has a word other than as the end of a longer path,
// as the header of a diff has "/app/main.go" in "a/app/main.go".
func holdsWhole(text, word string) bool {
	for {
		before, after, found := strings.Cut(text, word)
		if !found || !endsName.MatchString(before[max(0, len(before)-1):]) {
			return found
		}
		text = after
	}
}

// Text cleans further text, such as a commit's subject.
func (c *Cleaner) Text(text string) string { return c.impersonal(c.secrets.Text(text)) }

func (c *Cleaner) impersonal(text string) string { return redact.Personal(c.relocate(text)) }

func (c *Cleaner) relocate(text string) string {
	for _, r := range c.roots {
		text = r.relocate(text)
	}
	return text
}

// Secret returns the kind of a secret that text holds, or "". Without scan it looks
// only for those that it already knows.
func (c *Cleaner) Secret(text string, scan bool) string {
	if scan {
		return c.secrets.Learn(text).In(text)
	}
	return c.secrets.In(text)
}
