package rebuild

import (
	"maps"
	"slices"
	"strings"

	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
)

// mend gives a draft's start the uncommitted content that its records prove: a
// file as it was first shown, or else the result with the edits taken back.
func (b *builder) mend(d *draft, start *history.Tree) *history.Tree {
	r := b.redo(start, d.steps)
	faulty := slices.AppendSeq(slices.Collect(maps.Keys(r.misfits)), maps.Keys(r.doubts))
	slices.Sort(faulty)
	for _, path := range slices.Compact(faulty) {
		var texts []string
		older := textOf(start.File(path))
		if v := r.original[path]; v != nil && !strings.Contains(v.Text, trace.Censored) && (r.changed[path] || start.File(path) == nil) {
			texts = append(texts, wholeText(v, false))
		}
		if d.commits != nil {
			if result := b.history.File(d.commits.to, path); result != nil {
				if text, ok := undone(textOf(result), older, d.steps, path); ok {
					texts = append(texts, endingLike(textOf(result), text))
				}
			}
		}
		if text, ok := stitched(slices.Concat(b.earlierViews(d), d.steps), path, older); ok && r.changed[path] {
			texts = append(texts, text)
		}
		for _, text := range texts {
			mended := start.Clone()
			checkout{Tree: mended, steps: d.steps}.put(path, text)
			if again := b.redo(mended, d.steps); again.faults() < r.faults() {
				start, r = mended, again
			}
		}
	}
	return start
}

// stitched returns a file that was read in parts ahead of any change to it. The parts
// must leave no gap, and end as an older text of the file does.
func stitched(steps []trace.Step, path, older string) (text string, ok bool) {
	const ending = 5 // lines
	read := map[int]string{}
	for _, step := range steps {
		if step.Changes() && step.Touches(path) {
			break
		}
		if v := step.View; v != nil && v.Path == path {
			for i, line := range strings.Split(strings.TrimSuffix(toLF(v.Text), "\n"), "\n") {
				read[v.Line+i] = line
			}
		}
	}
	lines := make([]string, len(read))
	for i := range lines {
		if lines[i], ok = read[i+1]; !ok {
			return "", false
		}
	}
	text = strings.Join(lines, "\n") + "\n"
	return text, len(lines) > ending && !strings.Contains(text, trace.Censored) && strings.HasSuffix(toLF(older), strings.Join(lines[len(lines)-ending:], "\n")+"\n")
}
