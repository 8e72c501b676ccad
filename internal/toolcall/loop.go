package toolcall

import (
	"bytes"

	"replaybench/fixtures/session"
)

// longestCycle is the most calls that one round of a loop may have.
const longestCycle = 3

// Loop returns the first act of the longest run in which a call, or a few in
// turn, repeat with the same arguments and outcome, and how many rounds it has.
func Loop(acts []Act) (first Act, rounds int) {
	var heads []Act
	for i, act := range acts {
		// Tools of no kind include those that wait, which repeat by design.
		if act.Kind != "" && (i == 0 || act.Call != acts[i-1].Call) {
			heads = append(heads, act)
		}
	}
	for cycle := 1; cycle <= longestCycle; cycle++ {
		run := 0
		for i := cycle; i < len(heads); i++ {
			if run++; !same(heads[i].Call, heads[i-cycle].Call) || heads[i].Target != heads[i-cycle].Target {
				run = 0
			} else if n := 1 + run/cycle; n > rounds {
				first, rounds = heads[i-run-cycle+1], n
			}
		}
	}
	return first, rounds
}

func same(a, b *session.Call) bool {
	return a.Tool == b.Tool && a.Outcome == b.Outcome && a.Command == b.Command && bytes.Equal(a.Args, b.Args)
}
