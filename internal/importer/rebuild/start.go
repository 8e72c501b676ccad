package rebuild

import (
	"slices"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/toolcall/shell"
)

// candidates returns the trees that a draft may start from, in the order that
// settles a tie on content.
func (b *builder) candidates(d *draft) (trees []*history.Tree) {
	begin, _ := b.span(d.First, d.Last)
	if !begin.IsZero() {
		begin = begin.Add(slack)
	}
	existed := func(c *git.Commit) bool { return begin.IsZero() || c.Committed.Before(begin) }
	add := func(ids ...string) {
		for _, id := range ids {
			if c := b.history.Commit(id); c != nil && existed(c) && (d.commits == nil || c.ID != d.commits.to) {
				trees = append(trees, b.history.Tree(c.ID))
			}
		}
	}
	if carried := b.carried(d); carried != nil {
		trees = append(trees, carried)
	}
	if d.commits != nil && !d.commits.rewritten {
		trees = append(trees, b.history.Tree(d.commits.from))
	}
	printed, moved := b.printedHeads(d.First)
	add(printed...)
	if b.previous != nil {
		add(b.previous.ResultCommit)
	} else if !moved {
		add(b.trace.Commit)
	}
	if d.commits != nil {
		trees = append(trees, b.history.Tree(d.commits.from))
	}
	for _, tip := range b.history.Branch(b.trace.Turn(d.First).Branch) {
		add(b.history.Newest(tip, begin))
	}
	for c := range b.history.Before(begin) {
		if add(c.ID); len(trees) >= trace.MostCandidates {
			break
		}
	}
	add(b.trace.Commit, b.history.Newest(b.history.Tip, begin))
	if len(trees) == 0 {
		// The clocks disagree, or the history was made anew.
		for _, c := range b.history.Commits[:min(len(b.history.Commits), trace.MostCandidates)] {
			trees = append(trees, b.history.Tree(c.ID))
		}
	}
	if d.commits != nil {
		return trees
	}
	return append(trees, b.history.Tree(b.history.Tip))
}

// printedHeads returns, newest first, the ids that git printed for HEAD just ahead
// of a turn's first change, and whether HEAD is known to have moved by then.
func (b *builder) printedHeads(turn int) (ids []string, moved bool) {
	own := b.trace.Turn(turn).Steps
	if at := slices.IndexFunc(own, trace.Step.Changes); at >= 0 {
		own = own[:at]
	}
	for _, step := range slices.Backward(append(b.trace.Steps(1, turn-1), own...)) {
		for _, id := range slices.Backward(step.Head) {
			ids = append(ids, id)
		}
		if moved = moves(step) || step.Role == shell.Commits; moved || step.Changes() {
			break
		}
	}
	return ids, moved
}

// carried returns the files with the work that the previous segment left
// uncommitted, or nil if that cannot be where a draft starts.
func (b *builder) carried(d *draft) *history.Tree {
	if b.previous == nil || !b.previous.Final.Known() || b.previous.ResultCommit != "" {
		return nil
	}
	if b.changesWorkTree(b.previous.Last, d.First) {
		return nil
	}
	left := b.previous.Final.Tree
	if d.commits == nil {
		if b.movesBetween(b.previous.Last, d.First) {
			return nil
		}
		return left
	}
	if d.commits.from != left.Commit {
		return nil
	}
	carried := b.history.Tree(left.Commit)
	for _, path := range b.history.Changed(d.commits.from, d.commits.to) {
		carried.Set(path, left.File(path))
	}
	return carried
}

// bestStart returns the first candidate that the session's records fit best.
func (b *builder) bestStart(d *draft, diff []byte) *history.Tree {
	// What was read in earlier turns counts for less: files may have changed since.
	const earlierWeight, ownWeight, diffWeight = 1, 8, 1 << 20
	// mostVersions bounds the trees that are tried, among those that differ in these files.
	const mostVersions = 24
	earlier := b.earlierViews(d)
	paths, _ := patch.Paths(diff)
	for _, step := range slices.Concat(earlier, d.steps) {
		paths = append(paths, step.Paths()...)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)

	var best *history.Tree
	var fewest int
	seen := map[string]bool{}
	for _, tree := range b.candidates(d) {
		version := tree.Version(paths)
		if seen[version] {
			continue
		}
		seen[version] = true
		faults := ownWeight * b.redo(tree, d.steps).faults()
		if faults == 0 && best == nil && d.commits != nil && !d.commits.rewritten && diff == nil {
			return tree
		}
		faults += earlierWeight * b.redo(tree, earlier).faults()
		if _, err := tree.Apply(diff); err != nil {
			faults += diffWeight
		}
		if best == nil || faults < fewest {
			best, fewest = tree, faults
		}
		if fewest == 0 || len(seen) >= mostVersions {
			break
		}
	}
	return best
}

// earlierViews returns what the agent read since the files last changed ahead of a draft.
func (b *builder) earlierViews(d *draft) (views []trace.Step) {
	for turn := d.First; turn > 1 && !b.movesBetween(turn-1, turn) && !b.trace.Turn(turn-1).Changes(); turn-- {
		for _, step := range b.trace.Turn(turn - 1).Steps {
			if step.View != nil && changedIn(d.steps, step.WorkTree) {
				views = append(views, step)
			}
		}
	}
	return views
}
