package rebuild

import (
	"cmp"
	"regexp"
	"slices"

	"replaybench/internal/importer/trace"
	"replaybench/internal/toolcall/shell"
)

// Cut divides a session at its commits and branch moves. Each segment ends with
// a turn that changes files, and starts with one or with the prompt that it cut into. No segment reaches across the edge of one
// of the taken ranges.
func Cut(s Source, taken []Turns) (segments []Segment) {
	b := newBuilder(s)
	for first := b.nextChange(0); first > 0; first = b.nextChange(b.previous.Last) {
		limit := len(b.trace.Turns)
		for _, t := range taken {
			for _, edge := range []int{t.First - 1, t.Last} {
				if edge >= first {
					limit = min(limit, edge)
				}
			}
		}
		var segment Segment
		if b.snapshots[first] != nil {
			segment = b.withoutPrivate(b.fromSnapshots(Turns{first, b.lastSnapshotted(first, limit)}))
		} else {
			segment = b.infer(b.nextDraft(first, limit))
		}
		b.takeInOpening(&segment, taken)
		segment.Skip = cmp.Or(b.needsOutside(segment.Turns), segment.Skip)
		segments, b.previous = append(segments, segment), &segment
	}
	return segments
}

// takeInOpening starts a segment at the prompt that its first message cut into. As
// context, that turn would show how the agent had set about the work.
func (b *builder) takeInOpening(s *Segment, taken []Turns) {
	for b.trace.Turn(s.First).MidTurn && s.First > 1 && s.After != nil {
		opening := Turns{s.First - 1, s.First - 1}
		if b.previous != nil && b.previous.Overlaps(opening) || slices.ContainsFunc(taken, opening.Overlaps) {
			return
		}
		// That prompt asked for something that a replay cannot do.
		if b.trace.Turn(opening.First).Has(shell.Commits, shell.Publishes, shell.Switches, shell.Merges, shell.Consults) {
			return
		}
		s.First, s.After[opening.First] = opening.First, s.Start
	}
}

// nextChange returns the first turn after this one that changes files, or 0.
func (b *builder) nextChange(turn int) int {
	for turn++; turn <= len(b.trace.Turns); turn++ {
		if s := b.snapshots[turn]; s != nil && s.changes() || s == nil && b.trace.Turn(turn).Changes() {
			return turn
		}
	}
	return 0
}

// nextDraft returns the turns from first to the one whose work a commit takes
// up, or else to the last one ahead of a move.
func (b *builder) nextDraft(first, limit int) *draft {
	var editing []int
	for last := first; last > 0 && last <= limit && b.snapshots[last] == nil; last = b.nextChange(last) {
		if n := len(editing); n > 0 && (b.mergesBetween(editing[n-1], last) || b.changesWorkTree(editing[n-1], last)) {
			break
		}
		editing = append(editing, last)
		if l := b.findCommits(first, last); l != nil {
			return b.draft(Turns{first, last}, l)
		}
		// The commit may have left out earlier work, which then stands by itself.
		if at := slices.IndexFunc(editing[1:], func(from int) bool { return b.findCommits(from, last) != nil }); at >= 0 {
			editing = editing[:at+1]
			break
		}
	}
	last := first
	for _, turn := range editing[1:] {
		if b.movesBetween(last, turn) || b.commitsBetween(last, turn) {
			break
		}
		last = turn
	}
	return b.draft(Turns{first, last}, nil)
}

func moves(s trace.Step) bool { return s.Role == shell.Switches || s.Role == shell.Merges }

func merges(s trace.Step) bool { return s.Role == shell.Merges }

// between returns the steps from the last change of one turn to the first of another.
func (b *builder) between(earlier, later int) []trace.Step {
	after, before := b.trace.Turn(earlier).Steps, b.trace.Turn(later).Steps
	if at := slices.IndexFunc(before, trace.Step.Changes); at >= 0 {
		before = before[:at]
	}
	return slices.Concat(after[lastChange(after)+1:], b.trace.Steps(earlier+1, later-1), before)
}

func lastChange(steps []trace.Step) int {
	for i, step := range slices.Backward(steps) {
		if step.Changes() {
			return i
		}
	}
	return -1
}

func (b *builder) mergesBetween(earlier, later int) bool {
	return slices.ContainsFunc(b.between(earlier, later), merges)
}

func (b *builder) commitsBetween(earlier, later int) bool {
	return slices.ContainsFunc(b.between(earlier, later), func(s trace.Step) bool { return s.Role == shell.Commits })
}

func (b *builder) movesBetween(earlier, later int) bool {
	return b.trace.Turn(earlier).Branch != b.trace.Turn(later).Branch || slices.ContainsFunc(b.between(earlier, later), moves)
}

// changesWorkTree reports whether two turns change files only in different work trees.
func (b *builder) changesWorkTree(earlier, later int) bool {
	before, after := b.trace.Turn(earlier), b.trace.Turn(later)
	return before.Changes() && after.Changes() && !slices.ContainsFunc(after.Steps, func(s trace.Step) bool { return s.Changes() && changedIn(before.Steps, s.WorkTree) })
}

func changedIn(steps []trace.Step, workTree string) bool {
	return slices.ContainsFunc(steps, func(s trace.Step) bool { return s.WorkTree == workTree && s.Changes() })
}

// draft leaves out what was done on other files: in a work tree that it does not change, ahead
// of a move that precedes the first change, and after one that follows the last.
func (b *builder) draft(turns Turns, l *commitRange) *draft {
	d := &draft{Segment: Segment{Turns: turns}, steps: b.trace.Steps(turns.First, turns.Last), commits: l}
	if lastChange(d.steps) < 0 {
		return d
	}
	changed := map[string]bool{"": true}
	for _, step := range d.steps {
		changed[step.WorkTree] = changed[step.WorkTree] || step.Changes()
	}
	d.steps = slices.DeleteFunc(d.steps, func(s trace.Step) bool { return !changed[s.WorkTree] })
	last := lastChange(d.steps)
	if at := slices.IndexFunc(d.steps[last:], moves); at >= 0 {
		d.steps = d.steps[:last+at]
	}
	for i := slices.IndexFunc(d.steps, trace.Step.Changes); i >= 0; i-- {
		if moves(d.steps[i]) {
			if merges(d.steps[i]) && slices.ContainsFunc(d.steps[i:], showsConflict) {
				d.Skip = "it resolves the conflicts of a merge or rebase, which a replay cannot bring about"
			}
			d.steps = d.steps[i+1:]
			break
		}
	}
	if slices.ContainsFunc(d.steps, merges) {
		d.Skip = "its edits are mixed with a merge, rebase or reset"
	}
	return d
}

var conflictMark = regexp.MustCompile(`(?m)^<{7} `)

func showsConflict(s trace.Step) bool {
	return s.View != nil && conflictMark.MatchString(s.View.Text) || s.Edit != nil && conflictMark.MatchString(s.Edit.Old)
}
