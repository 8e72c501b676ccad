package calls

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"replaybench/internal/linediff"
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

// Shorten makes the paths of both sides relative to their working folders. A
// turn does not name its folder, so that is taken to be the one which best
// lines its absolute paths up with the known relative ones, or else with the
// other side's.
func Shorten(original, replay [][]Act, known []string) {
	relative := map[string]bool{}
	for _, file := range known {
		relative[file] = true
	}
	a, b := absolute(original, relative), absolute(replay, relative)
	rootA, rootB := bestRoot(a, relative), bestRoot(b, relative)
	strip(original, cmp.Or(rootA, bestRoot(a, endings(b, rootB))))
	strip(replay, cmp.Or(rootB, bestRoot(b, endings(a, rootA))))
}

// absolute returns the absolute paths, and adds the others to relative.
func absolute(turns [][]Act, relative map[string]bool) []string {
	found := map[string]bool{}
	for _, acts := range turns {
		for _, act := range acts {
			if act.onFile() && IsAbs(act.Target) {
				found[act.Target] = true
			} else if act.onFile() {
				relative[act.Target] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// cuts calls visit with each way to split a path into a folder and the rest.
func cuts(file string, visit func(root, rest string)) {
	for i := 1; i < len(file); i++ {
		if file[i] == '/' {
			visit(file[:i+1], file[i+1:])
		}
	}
}

// endings returns the paths relative to root or, without one, to any folder.
func endings(files []string, root string) map[string]bool {
	rests := map[string]bool{}
	for _, file := range files {
		cuts(file, func(folder, rest string) {
			if root == "" || folder == root {
				rests[rest] = true
			}
		})
	}
	return rests
}

func bestRoot(files []string, relative map[string]bool) string {
	votes := map[string]int{}
	for _, file := range files {
		cuts(file, func(root, rest string) {
			if relative[rest] {
				votes[root]++
			}
		})
	}
	best := ""
	for root, n := range votes {
		if cmp.Or(cmp.Compare(votes[best], n), cmp.Compare(len(root), len(best)), cmp.Compare(root, best)) < 0 {
			best = root
		}
	}
	return best
}

func strip(turns [][]Act, root string) {
	for _, acts := range turns {
		for i, act := range acts {
			if act.onFile() {
				acts[i].Target = strings.TrimPrefix(act.Target, root)
			}
		}
	}
}
