package importer

import (
	"path"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/rebuild"
	"replaybench/internal/text"
)

// A fork or a resumed session repeats turns under another id, and at other times. A newer
// reader may also number a session's turns otherwise than the one that wrote a fixture.
// So turns are known by their calls, which keep their ids.

// A mark stands for one call in every copy of its session, cleaned or not.
type mark string

// marksOf returns the marks of a turn's edits, and those of its other calls. Some providers
// number their calls, so a short id tells a call only together with scope: its turn's
// prompt or, since a prompt may be edited, the id of its session.
func marksOf(turn session.Turn, scope string) (edits, others []mark) {
	const shortestUnique = 20
	for _, c := range turn.Calls {
		parts := []string{c.ID, lasting(c.Command)}
		if len(c.ID) < shortestUnique || strings.Contains(c.ID, ":") {
			parts = append(parts, scope)
		}
		for _, e := range c.Edits {
			parts = append(parts, path.Base(absolute("", e.Path)), lasting(e.Old), lasting(e.New))
			for _, h := range e.Hunks {
				parts = append(parts, lasting(h.Old), lasting(h.New))
			}
		}
		if m := mark(text.Hash(strings.Join(parts, "\n"))); len(c.Edits) > 0 {
			edits = append(edits, m)
		} else if c.Command != "" || c.Action == session.ActionDelegate {
			others = append(others, m)
		}
	}
	return edits, others
}

// bothMarks returns a turn's marks in both scopes. Only edits are telling enough for the session's.
func bothMarks(turn session.Turn, sessionID string) (edits, others []mark) {
	edits, others = marksOf(turn, lasting(turn.Prompt))
	own, _ := marksOf(turn, sessionID)
	return append(edits, own...), others
}

// lasting leaves out the words that cleaning may change.
func lasting(s string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(s), func(word string) bool { return strings.ContainsAny(word, `/\@~`) || strings.Contains(word, "[e-mail]") }), " ")
}

// A holding is the turns of a session that a fixture or a draft has.
type holding struct {
	*imported
	rebuild.Turns
}

// holdings returns the cases that have turns of a recording, from it or from a copy.
func (c *catalog) holdings(r *recording) (held []holding) {
	place := map[*imported]int{}
	for _, turn := range r.Trace.Turns {
		marks, others := bothMarks(turn.Turn, r.id)
		if marks == nil {
			marks = others
		}
		for _, m := range marks {
			for _, h := range c.marked(m) {
				if _, known := place[h]; !known {
					place[h], held = len(held), append(held, holding{h, rebuild.Turns{First: turn.Number}})
				}
				held[place[h]].Last = turn.Number
			}
		}
	}
	for _, h := range c.bySession[r.id] {
		if at, known := place[h]; known {
			held[at].Last = max(held[at].Last, h.LastTurn)
		} else {
			held = append(held, holding{h, h.turns()})
		}
	}
	return held
}

// continues reports whether a recording has all the work of an earlier one, and more.
func continues(later, earlier map[mark]bool) bool {
	for m := range earlier {
		if !later[m] {
			return false
		}
	}
	return len(later) > len(earlier)
}

// workOf returns the marks of a session's edits or, if it has none, those of its commands.
func workOf(turns []session.Turn) map[mark]bool {
	work, commands := map[mark]bool{}, map[mark]bool{}
	for _, turn := range turns {
		edits, others := marksOf(turn, lasting(turn.Prompt))
		for _, m := range edits {
			work[m] = true
		}
		for _, m := range others {
			commands[m] = true
		}
	}
	if len(work) == 0 {
		return commands
	}
	return work
}
