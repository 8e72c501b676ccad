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

// marksOf returns the marks of a turn's edits, and those of its other calls.
func marksOf(turn session.Turn) (edits, others []mark) {
	const shortestUnique = 20
	for _, c := range turn.Calls {
		parts := []string{c.ID, lasting(c.Command)}
		for _, e := range c.Edits {
			parts = append(parts, path.Base(absolute("", e.Path)), lasting(e.Old), lasting(e.New))
			for _, h := range e.Hunks {
				parts = append(parts, lasting(h.Old), lasting(h.New))
			}
		}
		said := strings.Join(parts, "\n")
		switch {
		case len(c.Edits) > 0:
			edits = append(edits, mark(text.Hash(said)))
		case len(c.ID) >= shortestUnique:
			others = append(others, mark(text.Hash(said)))
		case c.Command != "" || c.Action == session.ActionDelegate:
			others = append(others, mark(text.Hash(said+lasting(turn.Prompt))))
		}
	}
	return edits, others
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
		marks, others := marksOf(turn.Turn)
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

// continues reports whether a recording has every edit and command of an earlier one, and more.
func continues(later, earlier map[mark]bool) bool {
	for m := range earlier {
		if !later[m] {
			return false
		}
	}
	return len(later) > len(earlier)
}

func allMarks(turns []session.Turn) map[mark]bool {
	marks := map[mark]bool{}
	for _, turn := range turns {
		edits, others := marksOf(turn)
		for _, m := range slices.Concat(edits, others) {
			marks[m] = true
		}
	}
	return marks
}
