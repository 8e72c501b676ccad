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
	root    *regexp.Regexp
	secrets *redact.Secrets
}

// NewCleaner learns the secrets of a session whose repository lay at root.
func NewCleaner(s *session.Session, root string) *Cleaner {
	return &Cleaner{root: spellings(root), secrets: redact.FromEnvironment().LearnSession(s)}
}

// Session returns a cleaned copy of the session, or of an excerpt from it.
func (c *Cleaner) Session(s *session.Session) *session.Session {
	clean := redact.Rewrite(s, func(key, text string) string { return c.impersonal(c.secrets.Value(key, text)) })
	slim(clean)
	moveToRoot(clean)
	return clean
}

// Text cleans further text, such as a commit's subject.
func (c *Cleaner) Text(text string) string { return c.impersonal(c.secrets.Text(text)) }

func (c *Cleaner) impersonal(text string) string {
	if prefix, _ := c.root.LiteralPrefix(); strings.Contains(text, prefix) {
		text = c.relocate(text)
	}
	return redact.Personal(text)
}

// Secret returns the kind of a secret that text holds, or "". Without scan it looks
// only for those that it already knows.
func (c *Cleaner) Secret(text string, scan bool) string {
	if scan {
		return c.secrets.Learn(text).In(text)
	}
	return c.secrets.In(text)
}
