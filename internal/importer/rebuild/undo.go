package rebuild

import (
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/git/linediff"
	"replaybench/internal/importer/trace"
)

// undone returns a file's text as it was ahead of the steps, if their edits can be taken
// back beyond doubt. An older text of the file tells where lines stood that left no trace.
func undone(text, older string, steps []trace.Step, path string) (string, bool) {
	text, older = toLF(text), toLF(older)
	for _, step := range slices.Backward(steps) {
		if !step.Changes() || !step.Touches(path) {
			continue
		}
		e := step.Edit
		if e == nil || !slices.Contains([]session.EditOp{session.EditReplace, session.EditPatch, session.EditDiff}, e.Op) {
			return "", false
		}
		for _, h := range slices.Backward(trace.Hunks(e)) {
			old, made := toLF(h.Old), toLF(h.New)
			if e.TakesNewline && made == "" {
				old += "\n"
			}
			ok := true
			switch {
			case old == made:
			case e.All && made != "" && strings.Contains(text, made):
				text = strings.ReplaceAll(text, made, old)
			default:
				text, ok = swapBack(text, older, old, made)
			}
			if !ok {
				return "", false
			}
		}
	}
	return text, true
}

// swapBack puts old in the one place where made stands. If there are several, or nothing
// was made, it goes by the lines that were around old in the older text.
func swapBack(text, older, old, made string) (string, bool) {
	const mostContext = 4
	if made != "" && strings.Count(text, made) == 1 {
		return strings.Replace(text, made, old, 1), true
	}
	if old == "" || strings.Count(older, old) != 1 {
		return "", false
	}
	ahead, behind, _ := strings.Cut(older, old)
	above, below := strings.SplitAfter(ahead, "\n"), strings.SplitAfter(behind, "\n")
	for n := 2; n <= mostContext+1; n++ {
		before, after := strings.Join(above[max(0, len(above)-n):], ""), strings.Join(below[:min(n, len(below))], "")
		for _, around := range [][2]string{{before, after}, {before, ""}, {"", after}} {
			if place := around[0] + made + around[1]; strings.TrimSpace(place) != "" && strings.Count(text, place) == 1 {
				return strings.Replace(text, place, around[0]+old+around[1], 1), true
			}
		}
	}
	return "", false
}

// withoutOwn returns the start with the changes that a commit has beside the session's own lines.
// It fails if the commit also rewrites many of those lines.
func withoutOwn(start, mine, committed string) (text string, ok bool) {
	const fewLines = 10
	before, own, after := linediff.Split(toLF(start)), linediff.Split(toLF(mine)), linediff.Split(toLF(committed))
	ours, rewritten := linediff.Diff(before, own), 0
	for _, e := range slices.Backward(linediff.Diff(own, after)) {
		if slices.ContainsFunc(ours, func(o linediff.Edit) bool { return o.NewStart < e.OldEnd && e.OldStart < o.NewEnd }) {
			rewritten += e.NewEnd - e.NewStart
			continue
		}
		shift := 0
		for _, o := range ours {
			if o.NewEnd <= e.OldStart {
				shift = o.OldEnd - o.NewEnd
			}
		}
		before = slices.Replace(before, e.OldStart+shift, e.OldEnd+shift, after[e.NewStart:e.NewEnd]...)
	}
	return strings.Join(before, ""), rewritten <= fewLines
}
