package toolcall

import (
	"cmp"
	"slices"
	"time"

	"replaybench/fixtures/session"
)

// A Call is a tool call of the agent or of a sub-agent.
type Call struct {
	*session.Call
	// Time is zero if the log has none, or Walk was not asked for it.
	Time time.Time
	// Home is the folder that the call's relative paths start from, as recorded.
	Home      string
	Delegated bool
	// Lost stands for all the calls of a sub-agent whose log is missing. It has only
	// the Args that the sub-agent was started with.
	Lost bool
	// at is the place, in the turn, of the call or of its sub-agent's start.
	at int
}

// Times returns the time of each of a session's events, by Seq.
func Times(s *session.Session) map[int]time.Time {
	times := map[int]time.Time{}
	for i := range s.Events {
		times[s.Events[i].Seq], _ = time.Parse(time.RFC3339Nano, s.Events[i].Time)
	}
	return times
}

// Walk returns the calls of a turn that ran in dir, with each sub-agent's where it
// was started. Given the session's times it goes by the clock instead, since a
// sub-agent may work alongside its parent.
func Walk(turn *session.Turn, dir string, times map[int]time.Time) (calls []Call) {
	for i := range turn.Calls {
		c := &turn.Calls[i]
		calls = append(calls, Call{Call: c, Time: times[c.Seq], Home: dir, at: c.Seq})
	}
	for _, sub := range turn.Subagents {
		if sub.Session == nil {
			lost := &session.Call{}
			if i := slices.IndexFunc(turn.Calls, func(c session.Call) bool { return c.ID == sub.ID }); i >= 0 {
				lost.Args = turn.Calls[i].Args
			}
			calls = append(calls, Call{Call: lost, Time: times[sub.Seq], Lost: true, at: sub.Seq})
			continue
		}
		var childTimes map[int]time.Time
		if times != nil {
			childTimes = Times(sub.Session)
		}
		for _, inner := range sub.Session.Turns() {
			for _, c := range Walk(&inner, cmp.Or(sub.Session.Dir, dir), childTimes) {
				c.at, c.Delegated = sub.Seq, true
				calls = append(calls, c)
			}
		}
	}
	byClock := len(turn.Subagents) > 0 && !slices.ContainsFunc(calls, func(c Call) bool { return c.Time.IsZero() })
	slices.SortStableFunc(calls, func(a, b Call) int {
		if byClock {
			return a.Time.Compare(b.Time)
		}
		return a.at - b.at
	})
	return calls
}

// EditsIn returns the edits that a call made to a tree, by their paths there, and
// the recorded paths of those that it made elsewhere. inside turns a recorded path
// into the tree's. A file that is moved out of the tree counts as deleted.
func (c Call) EditsIn(inside func(recorded string) (path string, ok bool)) (edits []session.Edit, elsewhere []string) {
	if c.Outcome != session.Succeeded {
		return nil, nil
	}
	for _, e := range c.Edits {
		path, ok := inside(e.Path)
		if !ok {
			elsewhere = append(elsewhere, e.Path)
			continue
		}
		if e.Path = path; e.To != "" {
			if e.To, ok = inside(e.To); !ok {
				e.Op, e.To = session.EditDelete, ""
			}
		}
		edits = append(edits, e)
	}
	return edits, elsewhere
}
