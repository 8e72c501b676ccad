package rebuild

import (
	"maps"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/toolcall/edits"
)

// mend gives a draft's start the uncommitted content that its records prove: a
// file as it was first shown whole, or else the result with the edits taken back.
func (b *builder) mend(d *draft, start *history.Tree) *history.Tree {
	r := b.redo(start, d.steps)
	faulty := slices.AppendSeq(slices.Collect(maps.Keys(r.misfits)), maps.Keys(r.doubts))
	slices.Sort(faulty)
	for _, path := range slices.Compact(faulty) {
		var texts []string
		if v := r.original[path]; v != nil && !strings.Contains(v.Text, censored) && (r.changed[path] || start.File(path) == nil) {
			texts = append(texts, wholeText(v, false))
		}
		if d.commits != nil {
			texts = append(texts, undone(b.history.Tree(d.commits.to), d.steps, path)...)
		}
		for _, text := range texts {
			mended := start.Clone()
			mended.SetText(path, text)
			if again := b.redo(mended, d.steps); again.faults() < r.faults() {
				start, r = mended, again
			}
		}
	}
	return start
}

// undone returns a file of the result as it was ahead of the edits, if they can
// be taken back.
func undone(result *history.Tree, steps []trace.Step, path string) []string {
	for _, step := range slices.Backward(steps) {
		if !step.Changes() || !step.Touches(path) {
			continue
		}
		if step.Edit == nil || !slices.Contains([]session.EditOp{session.EditReplace, session.EditPatch, session.EditDiff}, step.Edit.Op) {
			return nil
		}
		back := *step.Edit
		back.Old, back.New, back.Hunks = back.New, back.Old, slices.Clone(back.Hunks)
		for i, h := range back.Hunks {
			back.Hunks[i].Old, back.Hunks[i].New = h.New, h.Old
		}
		if edits.Apply(editable{result}, back) != nil {
			return nil
		}
	}
	if file := result.File(path); file != nil {
		return []string{string(file.Data)}
	}
	return nil
}
