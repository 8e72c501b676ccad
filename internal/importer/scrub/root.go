package scrub

import (
	"path"
	"regexp"
	"strings"

	"replaybench/fixtures/session"
)

var windowsRoot = regexp.MustCompile(`^/([a-z])/`)

// spellings matches the root with the path that follows it.
func spellings(root string) *regexp.Regexp {
	if drive := windowsRoot.FindStringSubmatch(root); drive != nil {
		rest := strings.ReplaceAll(regexp.QuoteMeta(root[2:]), "/", `[\\/]+`)
		return regexp.MustCompile(`(?i)(?:/` + drive[1] + `|` + drive[1] + `:)` + rest + `((?:[\\/]+[\w.-]+)*)`)
	}
	return regexp.MustCompile(regexp.QuoteMeta(root) + `()`)
}

var (
	continuesName = regexp.MustCompile(`^\.?[\w-]`)
	separators    = regexp.MustCompile(`[\\/]+`)
	endsName      = regexp.MustCompile(`[\w.~-]$`)
)

func (c *Cleaner) relocate(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range c.root.FindAllStringSubmatchIndex(text, -1) {
		before := strings.TrimSuffix(text[max(0, at[0]-8):at[0]], "/private")
		if !continuesName.MatchString(text[at[1]:]) && (!endsName.MatchString(before) || strings.Count(text[at[0]:at[1]], "/") > 1) {
			out.WriteString(text[done:at[0]] + Root + separators.ReplaceAllString(text[at[2]:at[3]], "/"))
			done = at[1]
		}
	}
	return out.String() + text[done:]
}

// moveToRoot makes Root the folder of a session that ran below it, and keeps its
// relative paths right.
func moveToRoot(s *session.Session) {
	dir := s.Dir
	s.Dir = Root
	for i := range s.Events {
		e := &s.Events[i]
		if e.Child != nil {
			moveToRoot(e.Child)
		}
		if e.Kind == session.KindCall && e.Dir == "" && strings.HasPrefix(dir, Root+"/") {
			e.Dir = dir
		}
		rebase := func(name *string) {
			if *name != "" && !strings.ContainsAny((*name)[:1], "/~") && strings.HasPrefix(dir, Root+"/") {
				*name = path.Join(dir, *name)
			}
		}
		for j := range e.Paths {
			rebase(&e.Paths[j])
		}
		for j := range e.Edits {
			rebase(&e.Edits[j].Path)
			rebase(&e.Edits[j].To)
		}
	}
}
