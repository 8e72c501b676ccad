// Package selfcheck holds the engines that call no model. They redo the
// recording's changes to the files, and run none of its commands.
package selfcheck

import (
	"bytes"
	"context"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/conversation"
	"replaybench/runner/internal/engine"
)

// Engine redoes a recording, up to the turn that it returns.
type Engine func(recording []fixtures.Turn) (last int)

var (
	// Recorded redoes every turn.
	Recorded Engine = func(recording []fixtures.Turn) int { return len(recording) }
	// Mutant leaves out the last turn that edits, as a worse model might.
	Mutant Engine = beforeLastEdit
	// Idle does nothing.
	Idle Engine = func([]fixtures.Turn) int { return 0 }
)

// Start returns an agent that works in w.
func (e Engine) Start(_ context.Context, w engine.Environment) (engine.Agent, error) {
	return &agent{Environment: w, redo: e(w.Recording)}, nil
}

// beforeLastEdit returns the last turn whose files are known and are not yet
// the result, or 0 for the starting files.
func beforeLastEdit(turns []fixtures.Turn) int {
	result := turns[len(turns)-1].After.Diff
	for i := len(turns) - 2; i >= 0; i-- {
		if after := turns[i].After; after.Known() && !bytes.Equal(after.Diff, result) {
			return turns[i].Number
		}
	}
	return 0
}

type agent struct {
	engine.Environment
	// redo is the last turn to redo.
	redo int
}

func (*agent) Status() engine.Status { return engine.Status{SessionID: "recording"} }

func (*agent) Context() []conversation.Section { return nil }

func (*agent) Close() error { return nil }

func (a *agent) Send(_ context.Context, t engine.Turn) error {
	if t.Number > a.redo {
		t.Emit(session.Event{Kind: session.KindReply, Text: "(left out)", Final: true})
		return nil
	}
	turn := a.Recording[t.Number-1]
	for _, call := range turn.Calls {
		t.Emit(session.Event{
			Kind: session.KindCall, ID: call.ID, Tool: call.Tool, Args: call.Args,
			Action: call.Action, Paths: call.Paths, Command: call.Command, Edits: call.Edits,
		})
		t.Emit(session.Event{Kind: session.KindResult, ID: call.ID, Outcome: call.Outcome})
	}
	for _, sub := range turn.Subagents {
		t.Emit(session.Event{Kind: session.KindSubagent, ID: sub.ID, Child: unpaid(sub.Session)})
		t.Emit(session.Event{Kind: session.KindSubagentDone, ID: sub.ID, Outcome: sub.Outcome})
	}
	t.Emit(session.Event{Kind: session.KindReply, Text: turn.Reply, Final: true})
	if !turn.After.Known() {
		return nil
	}
	return a.SetFiles(turn.After.Diff)
}

// unpaid returns a copy of a session without its usage, which no replay incurs.
func unpaid(s *session.Session) *session.Session {
	if s == nil {
		return nil
	}
	copied := *s
	copied.Events = nil
	for _, e := range s.Events {
		e.Usage, e.Child = session.Usage{}, unpaid(e.Child)
		copied.Events = append(copied.Events, e)
	}
	return &copied
}
