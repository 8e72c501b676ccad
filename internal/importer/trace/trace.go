// Package trace reduces a session to what it did to a repository and saw of it.
package trace

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/history"
	"replaybench/internal/toolcall"
	"replaybench/internal/toolcall/shell"
)

// A Trace is a session's turns as steps.
type Trace struct {
	// Roots are the tops of the repository's work trees as the session spells them,
	// with forward slashes, longest first.
	Roots []string
	// Commit is HEAD when the session began, if it was recorded.
	Commit string
	Turns  []Turn

	// then is the repository at about the session's time.
	then *history.Tree
}

// A Turn is a recorded turn with its steps, those of sub-agents included.
type Turn struct {
	session.Turn
	Steps []Step
	// Answered is when the model first spoke or called a tool.
	Answered time.Time
}

// A Step is one thing that the agent did. Its paths are from the top of its work tree.
type Step struct {
	Turn int
	// Time is zero where the log has none.
	Time time.Time
	// WorkTree is the root that the step worked in, or "" if it has none.
	WorkTree string

	// At most one of these four is set.
	Edit    *session.Edit
	View    *session.View
	Write   *shell.Write
	Command *shell.Command

	// Role is that of Command, or Consults for a page from the web.
	Role shell.Role
	// Script is the text that all of Write's new words must come from, or "" if there is none.
	Script string
	// Lost marks a Write that stands for all that a sub-agent without a log did.
	Lost bool
	// Head holds the commit ids that git printed as the current one.
	Head []string
	// Foreign is a file in another project that the agent changed.
	Foreign string
	// Outside is a file elsewhere that the agent read, or that Write copies in.
	Outside string
	// Ignored is a file in the repository that the agent read and git ignores.
	Ignored string
}

// Changes reports whether the step surely changes a file of the repository.
func (s Step) Changes() bool { return s.Edit != nil || s.Write != nil && !s.Write.Perhaps }

// Paths returns the files that the step names exactly.
func (s Step) Paths() (paths []string) {
	switch {
	case s.Edit != nil:
		paths = []string{s.Edit.Path, s.Edit.To}
	case s.View != nil:
		paths = []string{s.View.Path}
	case s.Write != nil && s.Write.Path.Exact:
		paths = []string{s.Write.Path.Text, s.Write.MovesTo}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// Touches reports whether the step may change a file.
func (s Step) Touches(path string) bool {
	if s.Write == nil {
		return s.Edit != nil && (s.Edit.Path == path || s.Edit.To == path)
	}
	if pattern := s.Write.Path.Text; !s.Write.Path.Exact {
		return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
	}
	return slices.ContainsFunc(s.Paths(), func(named string) bool { return named == "." || named == path || strings.HasPrefix(path, named+"/") })
}

// Changes reports whether the turn surely changes a file of the repository.
func (t Turn) Changes() bool { return slices.ContainsFunc(t.Steps, Step.Changes) }

// Has reports whether a step of the turn has one of these roles.
func (t Turn) Has(roles ...shell.Role) bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool { return slices.Contains(roles, s.Role) })
}

// Turn returns a turn by its number.
func (t *Trace) Turn(number int) Turn { return t.Turns[number-1] }

// Steps returns the steps of the turns from first to last.
func (t *Trace) Steps(first, last int) (steps []Step) {
	for _, turn := range t.Turns[first-1 : last] {
		steps = append(steps, turn.Steps...)
	}
	return steps
}

// Of traces a session that ran in a clone of the repository, wherever that lay.
func Of(s *session.Session, h *history.History) *Trace {
	dir := cmp.Or(slashed(s.Dir), unknownDir)
	times := toolcall.Times(s)
	turns := s.Turns()
	calls := make([][]toolcall.Call, len(turns))
	for i := range turns {
		calls[i] = toolcall.Walk(&turns[i], dir, times)
	}
	p := placeOf(slices.Concat(calls...), dir, h)
	t := &Trace{Roots: p.roots, Commit: s.Commit, then: p.then}
	answered := map[string]time.Time{}
	for _, e := range slices.Backward(s.Events) {
		if e.Kind == session.KindReply || e.Kind == session.KindCall {
			answered[e.Turn] = times[e.Seq]
		}
	}
	for i, turn := range turns {
		traced := Turn{Turn: turn, Answered: cmp.Or(answered[turn.ID], turn.End)}
		for _, c := range calls[i] {
			for _, step := range p.steps(c) {
				step.Turn, step.Time = turn.Number, c.Time
				traced.Steps = append(traced.Steps, step)
			}
		}
		t.Turns = append(t.Turns, traced)
	}
	return t
}

var drive = regexp.MustCompile(`^[A-Za-z]:[\\/]`)

// slashed spells a Windows path as Git Bash does, so that it is absolute too.
func slashed(path string) string {
	if drive.MatchString(path) {
		return "/" + strings.ToLower(path[:1]) + strings.ReplaceAll(path[2:], `\`, "/")
	}
	return path
}
