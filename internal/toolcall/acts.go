// Package toolcall says what a turn's tool calls did, in terms that belong to no
// agent, and aligns the calls of two turns.
package toolcall

import (
	"strings"

	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
)

// An Act is one thing that a call did.
type Act struct {
	Call *session.Call
	Kind session.Action
	// Target is a path for a read or an edit, and else a pattern or a command.
	Target string
	// Tests says that the act runs tests.
	Tests     bool
	Delegated bool
	// gist is what must be equal for two acts of a kind to match, paths aside.
	gist string
}

// Failed reports whether the call ended in an error.
func (a Act) Failed() bool { return a.Call.Outcome == session.Failed }

func (a Act) onFile() bool { return a.Kind == session.ActionRead || a.Kind == session.ActionEdit }

// Of returns what a turn did, each sub-agent's acts where it was started.
func Of(turn *session.Turn) []Act {
	acts := make([]Act, 0, len(turn.Calls))
	for _, call := range Walk(turn, "", nil) {
		if call.Lost {
			continue
		}
		from := len(acts)
		acts = appendCall(acts, call.Call)
		for i := from; i < len(acts); i++ {
			acts[i].Call, acts[i].Delegated = call.Call, call.Delegated
		}
	}
	return acts
}

func appendCall(acts []Act, call *session.Call) []Act {
	switch call.Action {
	case session.ActionRead, session.ActionEdit:
		for _, file := range call.Paths {
			acts = append(acts, Act{Kind: call.Action, Target: Clean(file)})
		}
		if len(call.Paths) > 0 {
			return acts
		}
	case session.ActionRun:
		if done := ofCommand(call.Command, call.Dir); len(done) > 0 {
			return append(acts, done...)
		}
		return append(acts, Act{Kind: call.Action, Target: call.Command, gist: call.Command})
	case session.ActionSearch:
		pattern := gjson.GetBytes(call.Args, "pattern").Str
		if pattern == "" {
			return append(acts, Act{Kind: call.Action, Target: strings.Join(call.Paths, " ")})
		}
		return append(acts, Act{Kind: call.Action, Target: pattern, gist: pattern})
	case "":
		return append(acts, Act{gist: strings.ToLower(call.Tool)})
	}
	return append(acts, Act{Kind: call.Action})
}
