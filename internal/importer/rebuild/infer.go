package rebuild

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/text/words"
)

// infer works a draft's files out from the session and the history. If they cannot be told for all its turns, the first few may still make a case.
func (b *builder) infer(d *draft) Segment {
	const mostTried = 8
	whole := b.inferFiles(*d)
	for last, tried := d.Last, 0; whole.Skip != "" && d.Skip == "" && tried < mostTried; tried++ {
		if last = b.lastChanging(last - 1); last < d.First {
			break
		}
		if part := b.inferFiles(*b.draft(Turns{d.First, last}, nil)); part.Skip == "" {
			return part
		}
	}
	return whole
}

// inferFiles tries the start that fits best, and then the parent of the draft's commit.
func (b *builder) inferFiles(d draft) Segment {
	from := func(d draft, start *history.Tree) Segment {
		d.Start = Files{b.mend(&d, start), fixtures.Estimated}
		b.conclude(&d)
		return b.finish(&d)
	}
	best := from(d, b.bestStart(&d, nil))
	if best.Skip != d.Skip && d.commits != nil && best.Start.Commit != d.commits.from {
		if other := from(d, b.history.Tree(d.commits.from)); other.Skip == "" {
			return other
		}
	}
	return best
}

// finish returns a draft's segment as a fixture may hold it.
func (b *builder) finish(d *draft) Segment {
	s := d.Segment
	// A file that was carried in from a commit is no private one.
	s.ResultCommit = cmp.Or(d.ResultCommit, d.carriedFrom)
	s = b.withoutPrivate(s)
	s.ResultCommit = d.ResultCommit
	s.Skip = cmp.Or(s.Skip, b.brokenImport(s))
	return s
}

// conclude fills in all that follows from a draft's start. It keeps a result
// that is already known.
func (b *builder) conclude(d *draft) {
	r := b.redo(d.Start.Tree, d.steps)
	switch {
	case d.Final.Known():
	case len(r.misfits) > 0 && !b.forgives(d, r):
		d.Skip = cmp.Or(d.Skip, fmt.Sprintf("its edits to %s fit no commit in this clone: it began with uncommitted changes that the log does not hold, or on a branch that is gone",
			words.List(slices.Sorted(maps.Keys(r.misfits)), 3)))
		return
	case d.commits != nil:
		b.takeCommits(d, r)
	default:
		b.takeLog(d, r)
	}
	if !d.Final.Known() {
		return
	}
	if d.Start.Tree != r.start {
		r = b.redo(d.Start.Tree, d.steps)
	}
	d.After = map[int]Files{}
	at := state{files: d.Start.Tree}
	for turn := d.First; turn < d.Last; turn++ {
		if after, has := r.after[turn]; has {
			at = after
		}
		d.After[turn] = d.midway(at, turn)
	}
}

func lastTurn(steps []trace.Step) int {
	if len(steps) == 0 {
		return 0
	}
	return steps[len(steps)-1].Turn
}

// forgives reports whether the commit makes up for the edits that do not apply:
// their files start as in its parent, and most edits do apply.
func (b *builder) forgives(d *draft, r *redo) bool {
	if d.commits == nil {
		return false
	}
	edits, misfits := 0, 0
	for _, step := range d.steps {
		if step.Edit != nil {
			edits++
		}
	}
	for path, n := range r.misfits {
		if misfits += n; !d.Start.File(path).Equal(b.history.File(d.commits.from, path)) {
			return false
		}
	}
	return 5*misfits <= edits
}

// seenWhole reports whether the log shows the whole start of every changed file.
func seenWhole(r *redo, start, final *history.Tree) bool {
	for _, change := range start.Changes(final) {
		if change.Old != nil && r.original[change.Path] == nil {
			return false
		}
	}
	return true
}

// lostFiles names what shell commands changed in a way that the log does not give.
func lostFiles(s state) (names []string) {
	for i, step := range s.lost {
		if name := step.Write.Path.Text; step.Changes() && s.caughtUp[name] <= i && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
