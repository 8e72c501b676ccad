package scrub

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"replaybench/fixtures/session"
	"replaybench/internal/toolcall"
)

var windowsRoot = regexp.MustCompile(`^/([a-z])/`)

// A root is the top of one of a session's work trees.
type root struct {
	// hint is part of every spelling. Most roots occur in no text, and so need no pattern.
	hint    string
	pattern func() *regexp.Regexp
}

func rootsAt(paths []string) (roots []root) {
	for _, top := range paths {
		r := root{top, sync.OnceValue(func() *regexp.Regexp { return spellings(top) })}
		if windowsRoot.MatchString(top) {
			r.hint = ""
		}
		roots = append(roots, r)
	}
	return roots
}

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

func (r root) relocate(text string) string {
	if !strings.Contains(text, r.hint) {
		return text
	}
	var out strings.Builder
	done := 0
	for _, at := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		before := strings.TrimSuffix(text[max(0, at[0]-8):at[0]], "/private")
		if !continuesName.MatchString(text[at[1]:]) && (!endsName.MatchString(before) || strings.Count(text[at[0]:at[1]], "/") > 1) {
			out.WriteString(text[done:at[0]] + Root + separators.ReplaceAllString(text[at[2]:at[3]], "/"))
			done = at[1]
		}
	}
	return out.String() + text[done:]
}

// moveToRoot makes Root the folder of a cleaned session that ran below or above it.
// It keeps relative paths right, also those that lead into another work tree.
func (c *Cleaner) moveToRoot(s, recorded *session.Session) {
	dir := s.Dir
	s.Dir = Root
	rebase := func(name *string) {
		if *name == "" || dir == "" || toolcall.IsAbs(toolcall.Clean(*name)) {
			return
		}
		if moved := c.Text(path.Join(toolcall.Clean(recorded.Dir), toolcall.Clean(*name))); moved != path.Join(Root, *name) {
			*name = moved
		}
	}
	for i := range s.Events {
		e := &s.Events[i]
		if e.Child != nil {
			c.moveToRoot(e.Child, recorded.Events[i].Child)
		}
		if e.Kind == session.KindCall && e.Dir == "" && strings.HasPrefix(dir, Root+"/") {
			e.Dir = dir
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
