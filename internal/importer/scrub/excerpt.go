// Package scrub makes a part of a session fit to be committed: small, and free of
// secrets and personal details.
package scrub

import (
	"slices"

	"replaybench/fixtures/session"
)

// Excerpt returns a session that ends with the last of the replayed turns, which
// are given by number, in order. Turns ahead of the first keep only what was said;
// turns between them are left out. The events are copies, though not deep ones.
func Excerpt(s *session.Session, replayed []int) *session.Session {
	numbers := map[string]int{}
	for _, turn := range s.Turns() {
		numbers[turn.ID] = turn.Number
	}
	first, last := replayed[0], replayed[len(replayed)-1]
	lastReply := map[string]int{}
	for _, e := range s.Events {
		if e.Kind == session.KindReply {
			lastReply[e.Turn] = e.Seq
		}
	}
	excerpt := *s
	excerpt.Events = nil
	reached := 0
	for _, e := range s.Events {
		number := numbers[e.Turn]
		reached = max(reached, number)
		switch {
		case number == 0 && reached >= last && e.Kind != session.KindUsage, number == 0 && reached > last:
		case number == 0, slices.Contains(replayed, number):
			excerpt.Events = append(excerpt.Events, e)
		case number > first:
		case e.Kind == session.KindPrompt:
			if number < first-1 {
				e.Images = nil
			}
			excerpt.Events = append(excerpt.Events, e)
		case e.Kind == session.KindUsage, e.Seq == lastReply[e.Turn], isSaid(e.Kind) && e.Text != "" && !e.IsRemark():
			excerpt.Events = append(excerpt.Events, e)
		}
	}
	return &excerpt
}

// isSaid reports whether a replay may be sent the text of an event of this kind.
func isSaid(kind session.Kind) bool {
	return slices.Contains([]session.Kind{
		session.KindPrompt, session.KindReply, session.KindAside, session.KindCompaction, session.KindApproval, session.KindProposal,
	}, kind)
}
