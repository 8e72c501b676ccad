package toolcall

import (
	"replaybench/internal/git/linediff"
)

// A Row pairs two acts by index. An index of -1 means that the side has none.
type Row struct {
	Original, Replay int
	// Moved says that the replay's act is out of the original's order.
	Moved bool
}

// Align matches acts by kind and target: first in order, and then out of it.
// Every act is in exactly one row.
func Align(original, replay []Act) []Row {
	a, b := keys(original), keys(replay)
	edits := linediff.Diff(a, b)
	spare := map[string][]int{}
	for _, e := range edits {
		for j := e.NewStart; j < e.NewEnd; j++ {
			spare[b[j]] = append(spare[b[j]], j)
		}
	}
	movedTo, taken := map[int]int{}, map[int]bool{}
	for _, e := range edits {
		for i := e.OldStart; i < e.OldEnd; i++ {
			if left := spare[a[i]]; len(left) > 0 {
				movedTo[i], taken[left[0]], spare[a[i]] = left[0], true, left[1:]
			}
		}
	}
	rows := make([]Row, 0, max(len(a), len(b)))
	i, j := 0, 0
	for _, e := range append(edits, linediff.Edit{OldStart: len(a), OldEnd: len(a)}) {
		for ; i < e.OldStart; i, j = i+1, j+1 {
			rows = append(rows, Row{Original: i, Replay: j})
		}
		for ; i < e.OldEnd; i++ {
			to, moved := movedTo[i]
			if !moved {
				to = -1
			}
			rows = append(rows, Row{i, to, moved})
		}
		for ; j < e.NewEnd; j++ {
			if !taken[j] {
				rows = append(rows, Row{Original: -1, Replay: j})
			}
		}
	}
	return rows
}

func keys(acts []Act) []string {
	keys := make([]string, len(acts))
	for i, act := range acts {
		if keys[i] = string(act.Kind) + " " + act.gist; act.onFile() {
			keys[i] += act.Target
		}
	}
	return keys
}
