package scrub

import (
	"slices"
	"unicode/utf8"

	"replaybench/fixtures/session"
	"replaybench/internal/redact"
	"replaybench/internal/toolcall"
	"replaybench/internal/toolcall/shell"
)

// longestOutput is how many bytes of a tool's output or argument are kept.
const longestOutput = 2000

// showsFiles reports whether a call prints the content of files, or every variable.
func showsFiles(e *session.Event) bool {
	call := session.Call{Action: e.Action, Paths: e.Paths, Command: e.Command, Args: e.Args}
	return slices.ContainsFunc(toolcall.Of(&session.Turn{Calls: []session.Call{call}}), func(act toolcall.Act) bool {
		return act.Kind == session.ActionRead || act.Kind == session.ActionSearch
	}) || slices.ContainsFunc(shell.Parse(e.Command, "."), func(c shell.Command) bool {
		return c.Program() == "env" || c.Program() == "printenv" || slices.ContainsFunc(c.Texts(), redact.HoldsCredentials)
	})
}

// slim takes out of a session what no replay or report reads: the content of
// files, long output and unknown records.
func slim(s *session.Session) {
	s.Skipped, s.FinalDiff = nil, ""
	private := map[string]bool{}
	for i := range s.Events {
		e := &s.Events[i]
		switch {
		case e.Kind == session.KindCall:
			private[e.ID] = showsFiles(e)
		case e.View != nil, e.Kind == session.KindResult && private[e.ID]:
			e.Text = ""
		case e.Kind == session.KindResult:
			e.Text = trim(e.Text)
		}
		e.View, e.Raw = nil, nil
		e.Args = redact.Visitor(func(_, text string) string { return trim(text) }).JSON(e.Args)
		for j := range e.Edits {
			e.Edits[j].Before = nil
		}
		if e.Child != nil {
			slim(e.Child)
		}
	}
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
