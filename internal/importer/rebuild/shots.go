package rebuild

import (
	"slices"
	"time"

	"replaybench/fixtures"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/shell"
	"replaybench/internal/importer/trace"
	"replaybench/internal/snapshot"
)

// shots are the files at the two ends of a turn.
type shots struct{ start, end Files }

func (s *shots) changes() bool { return len(s.start.Changes(s.end.Tree)) > 0 }

// matchShots pairs snapshots with turns by the clock. It leaves out a turn in
// which git changed files, since its snapshots show more than the agent's work.
func matchShots(s Source) map[int]*shots {
	matched := map[int]*shots{}
	turns := s.Trace.Turns
	// Each turn's start is the last one taken ahead of the agent's first word.
	starts := make([]int, len(turns)+1)
	for i, turn := range turns {
		starts[i] = -1
		for at, shot := range s.Snapshots {
			if !shot.End && shot.Time.Before(turn.Answered) && (i == 0 || shot.Time.After(turns[i-1].Answered)) {
				starts[i] = at
			}
		}
	}
	starts[len(turns)] = -1
	for i, turn := range turns {
		if starts[i] < 0 {
			continue
		}
		start, end := filesOf(s.History, s.Snapshots[starts[i]]), Files{}
		for _, shot := range s.Snapshots[starts[i]+1:] {
			if i+1 < len(turns) && shot.Time.After(turns[i+1].Answered) {
				break
			}
			if shot.End && !shot.Time.Before(lastStep(turn)) {
				end = filesOf(s.History, shot)
			} else if !shot.End && !end.Known() && !shot.Time.Before(lastStep(turn)) {
				// An interrupted turn has no end of its own.
				end = Files{filesOf(s.History, shot).Tree, fixtures.Estimated}
			}
			if !shot.End && end.Known() {
				break
			}
		}
		if start.Known() && end.Known() && !turn.Has(shell.Switches, shell.Merges) && showsEdits(turn, start, end) {
			matched[turn.Number] = &shots{start, end}
		}
	}
	return matched
}

func lastStep(turn trace.Turn) time.Time {
	if len(turn.Steps) == 0 {
		return time.Time{}
	}
	return turn.Steps[len(turn.Steps)-1].Time
}

// showsEdits is false if the agent edited another work tree than the hook saw.
func showsEdits(turn trace.Turn, start, end Files) bool {
	return !slices.ContainsFunc(turn.Steps, func(s trace.Step) bool { return s.Edit != nil }) || len(start.Changes(end.Tree)) > 0
}

// filesOf returns a snapshot's files, laid over the commit that the user stood
// on if that is still there.
func filesOf(h *history.History, shot snapshot.Snapshot) Files {
	changed, err := shot.Read()
	if err != nil || shot.Base != "" && h.Commit(shot.Base) == nil {
		return Files{}
	}
	files := h.Tree(shot.Base)
	for path, file := range changed {
		files.Set(path, file)
	}
	if h.Anchor(shot.Head) != "" {
		head := h.Tree(shot.Head)
		for _, change := range head.Changes(files) {
			head.Set(change.Path, change.New)
		}
		files = head
	}
	return Files{files, trust(len(shot.Omitted) == 0)}
}

// lastOfShots returns the last turn that changes files ahead of a commit, or of
// a change that no turn made.
func (b *builder) lastOfShots(first, limit int) (last int) {
	for turn := first; turn <= limit; turn++ {
		s := b.shots[turn]
		if s == nil || turn > first && (s.start.Commit != b.shots[first].start.Commit || len(b.shots[turn-1].end.Changes(s.start.Tree)) > 0) {
			break
		}
		if s.changes() {
			last = turn
		}
	}
	return last
}

// fromShots returns a segment with the files that snapshots give.
func (b *builder) fromShots(turns Turns) Segment {
	segment := Segment{Turns: turns, After: map[int]Files{}}
	for turn := turns.First; turn <= turns.Last; turn++ {
		s := b.shots[turn]
		if s == nil {
			continue
		}
		if turn == turns.First {
			segment.Start = s.start
		}
		if turn < turns.Last {
			segment.After[turn] = s.end
		} else {
			segment.Final = s.end
		}
	}
	if segment.Start.Known() && segment.Final.Known() {
		if segment.Final.Commit != segment.Start.Commit {
			segment.ResultCommit = segment.Final.Commit
		}
		if segment.Start.Trust != fixtures.Verified || segment.Final.Trust != fixtures.Verified {
			segment.Notes = append(segment.Notes, "a snapshot left out a large file, or was taken only at the next prompt")
		}
	}
	return segment
}
