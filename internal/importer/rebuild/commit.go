package rebuild

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"replaybench/internal/git"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/toolcall/shell"
)

const (
	// slack covers git's whole seconds.
	slack = 2 * time.Second
	// lookAhead is how many commits may follow one that holds some work, ahead of one that holds more of it.
	lookAhead = 25
)

// A commitRange is the commits that took up a segment's work.
type commitRange struct {
	// from is the parent of the first of them, and to is the last.
	from, to string
	// rewritten says that they were rebased or amended after the segment, so that
	// the user may never have stood on from.
	rewritten bool
}

// span returns the times of the first and the last change in some turns.
func (b *builder) span(first, last int) (begin, end time.Time) {
	for _, step := range b.trace.Steps(first, last) {
		if step.Changes() {
			begin, end = cmp.Or(begin, step.Time), step.Time
		}
	}
	turn := b.trace.Turn(first)
	return cmp.Or(begin, turn.Start), cmp.Or(end, turn.Start)
}

// findCommits finds the commits that hold the work of these turns and of no later one.
func (b *builder) findCommits(first, last int) *commitRange {
	w := workOf(b.trace.Steps(first, last))
	begin, end := b.span(first, last)
	deadline := end.Add(trace.LongestWait)
	if turn := b.nextChange(last); turn > 0 {
		deadline, _ = b.span(turn, turn)
	}
	late := func(c *git.Commit) bool { return !end.IsZero() && c.Committed.After(deadline.Add(slack)) }
	var best *git.Commit
	var most int
	// The turn may go on after its commit, as with a scratch file for a pull request.
	since, _ := b.span(max(first, b.lastChanging(last)), last)
	oneTurn := !slices.ContainsFunc(b.trace.Steps(first+1, last), func(s trace.Step) bool { return s.Edit != nil })
	left := trace.MostCandidates
	for c := range b.committedBetween(since, deadline) {
		if left--; left < 0 {
			break
		}
		if best != nil && !late(best) && late(c) || !b.advances(c, w) && !b.carriesWrites(c, w, last) {
			continue
		}
		h := b.overlap(w, c.ID)
		// The agent may commit only its own lines of a file that was dirty. Its commit then
		// gives way only to another of its own, or to one that holds all the work.
		byAgent := b.byAgent(c)
		enough := h.enough() || byAgent && oneTurn && 2*h.added > h.total && !c.Authored.Before(end.Add(-slack))
		if !enough || best != nil && !byAgent && h.added < h.total && b.byAgent(best) || b.holdsLater(c, last) {
			continue
		}
		if best == nil || late(best) && !late(c) || late(best) == late(c) && (h.sum() > most || h.sum() == most && history.Parent(c) == best.ID) {
			best, most, left = c, h.sum(), lookAhead
		}
	}
	if best == nil {
		return nil
	}
	return b.rangeUpTo(best, w, begin, last)
}

// rangeUpTo returns a commit with those just ahead of it that took up the same work.
func (b *builder) rangeUpTo(best *git.Commit, w work, begin time.Time, last int) *commitRange {
	l := &commitRange{to: best.ID}
	for c := best; c != nil; c = b.history.Commit(l.from) {
		// After a rebase, a parent may be someone else's change to the same files.
		own := len(c.Parents) < 2 && !c.Authored.Before(begin.Add(-slack)) && (b.advances(c, w) || b.touches(c, w) && b.byAgent(c))
		if c != best && !own {
			break
		}
		amended := c.Committed.Sub(c.Authored) > slack && c.Committed.After(b.trace.Turn(last).End.Add(slack))
		l.from, l.rewritten = history.Parent(c), l.rewritten || amended
	}
	return l
}

// lastChanging returns the last turn up to this one that changes files, or 0.
func (b *builder) lastChanging(turn int) int {
	for turn > 0 && !b.trace.Turn(turn).Changes() {
		turn--
	}
	return turn
}

// holdsLater reports whether a commit also holds the work of a later turn.
func (b *builder) holdsLater(c *git.Commit, turn int) bool {
	for turn = b.nextChange(turn); turn > 0 && !b.trace.Turn(turn).Start.Truncate(time.Second).After(c.Committed); turn = b.nextChange(turn) {
		w := workOf(b.trace.Turn(turn).Steps)
		begin, _ := b.span(turn, turn)
		if b.advances(c, w) && b.overlap(w, c.ID).enough() || b.hasWrites(c, w) && !c.Authored.Before(begin.Truncate(time.Second)) {
			return true
		}
	}
	return false
}

// carriesWrites reports whether a commit takes up work that only the shell did.
// No lines tell that, so it must be made by the agent, or soon after its turn.
func (b *builder) carriesWrites(c *git.Commit, w work, last int) bool {
	if len(c.Parents) > 1 || !b.hasWrites(c, w) {
		return false
	}
	return b.byAgent(c) || len(w.lines) == 0 && c.Authored.Sub(b.trace.Turn(last).End).Abs() < time.Hour
}

// byAgent reports whether a commit was made during a turn that ran "git commit".
func (b *builder) byAgent(c *git.Commit) bool {
	return slices.ContainsFunc(b.trace.Turns, func(t trace.Turn) bool {
		return t.Has(shell.Commits) && !c.Authored.Before(t.Start.Add(-slack)) && c.Authored.Before(t.End.Add(slack))
	})
}

// committedBetween yields, oldest first, the commits that were begun by the
// deadline and finished after since. With no times it yields the newest.
func (b *builder) committedBetween(since, deadline time.Time) iter.Seq[*git.Commit] {
	if !since.IsZero() {
		return b.history.During(since.Add(-slack), deadline)
	}
	commits := slices.Clone(b.history.Commits[:min(len(b.history.Commits), trace.MostCandidates)])
	slices.Reverse(commits)
	return slices.Values(commits)
}
