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

// infer works a draft's files out from the session and the history.
func (b *builder) infer(d *draft) Segment {
	d.Start = Files{b.mend(d, b.bestStart(d, nil)), fixtures.Estimated}
	b.conclude(d)
	return d.Segment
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
		d.Final = Files{r.work(), fixtures.Estimated}
		d.Notes = append(d.Notes, "no commit holds its edits, so the result is rebuilt from the log")
		if lost := lostFiles(r.after[lastTurn(d.steps)]); len(lost) > 0 {
			d.Notes = append(d.Notes, "the result lacks what shell commands did to "+words.List(lost, 3))
		}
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

// takeCommits takes the result from the commit, as far as the steps account for it.
func (b *builder) takeCommits(d *draft, r *redo) {
	from, to := b.history.Tree(d.commits.from), b.history.Tree(d.commits.to)
	final, sameLine := d.Start.Clone(), d.Start.Commit == d.commits.from
	var foreign, kept []string
	explained := true
	for _, change := range from.Changes(to) {
		path, redone := change.Path, r.files.File(change.Path)
		switch matches := alike(redone, change.New); {
		case matches, sameLine && r.stale(path):
			final.Set(path, change.New)
		case !sameLine && !d.Start.File(path).Equal(change.Old):
			// The commit was rebased over another change to this file.
			final.Set(path, redone)
		case r.stale(path), r.formatted(path):
			final.Set(path, change.New)
		case !r.changed[path]:
			foreign = append(foreign, path)
		case 2*distance(redone, change.New) > distance(d.Start.File(path), redone)+20 && r.misfits[path] == 0:
			final.Set(path, redone)
			kept = append(kept, path)
		default:
			final.Set(path, change.New)
			explained = explained && r.original[path] != nil
		}
	}
	d.ResultCommit, d.Final = d.commits.to, Files{final, trust(len(final.Changes(to)) == 0)}
	if others := slices.Concat(foreign, kept); len(others) > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("the result leaves out changes to %s that are in commit %.7s and not in the log", words.List(others, 3), to.Commit))
	} else if !sameLine {
		d.Notes = append(d.Notes, fmt.Sprintf("commit %.7s has another parent than the starting commit, so only its changes are taken", to.Commit))
	}
	if d.Start.Trust == fixtures.Verified {
		return
	}
	switch {
	case !sameLine, len(from.Changes(d.Start.Tree)) > 0:
	case r.faults() > 0 || !explained:
		d.Notes = append(d.Notes, "some files were changed outside the log, before or during these turns")
	case d.commits.rewritten && !seenWhole(r, d.Start.Tree, final):
		d.Notes = append(d.Notes, fmt.Sprintf("commit %.7s was rebased or amended later, so the start may have been another", to.Commit))
	default:
		d.Start.Trust = fixtures.Verified
	}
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
