package rebuild

import (
	"slices"
	"time"

	"replaybench/fixtures"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/snapshot"
	"replaybench/internal/importer/trace"
	"replaybench/internal/toolcall/shell"
)

// turnSnapshots are the files at the two ends of a turn.
type turnSnapshots struct{ start, end snapshotFiles }

// snapshotFiles are a snapshot's files, and the commit that was checked out.
type snapshotFiles struct {
	Files
	head string
	// tracked holds the files that git tracked and the default branch lacks or has otherwise.
	tracked map[string]bool
}

func (s *turnSnapshots) changes() bool { return len(s.start.Changes(s.end.Tree)) > 0 }

// matchSnapshots pairs snapshots with turns by the clock. It leaves out a turn in
// which git changed files, since its snapshots show more than the agent's work.
func matchSnapshots(s Source) map[int]*turnSnapshots {
	matched := map[int]*turnSnapshots{}
	turns := s.Trace.Turns
	for i, turn := range turns {
		// The start is the last one taken ahead of the model's first word.
		var start, end *snapshot.Snapshot
		for at := range s.Snapshots {
			switch taken := &s.Snapshots[at]; {
			case i > 0 && taken.Time.Before(turns[i-1].Answered), i+1 < len(turns) && taken.Time.After(turns[i+1].Answered):
			case taken.Time.Before(turn.Answered):
				if !taken.End {
					start = taken
				}
			case taken.Time.Before(lastStep(turn)):
			case end == nil, end.End && taken.End && s.Snapshots[at-1].End:
				end = taken
			}
		}
		if start == nil || end == nil || turn.Has(shell.Switches, shell.Merges) {
			continue
		}
		pair := &turnSnapshots{read(s.History, start), read(s.History, end)}
		if !end.End {
			// An interrupted turn has only the next one's start.
			pair.end.Trust = fixtures.Estimated
		}
		// Edits that change nothing were made in another work tree than the hook saw.
		edits := slices.ContainsFunc(turn.Steps, func(s trace.Step) bool { return s.Edit != nil })
		if pair.start.Known() && pair.end.Known() && (!edits || pair.changes()) {
			matched[turn.Number] = pair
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

// read returns a snapshot's files, laid over the commit that the user stood on if
// that is still there.
func read(h *history.History, taken *snapshot.Snapshot) snapshotFiles {
	changed, err := taken.Read()
	if err != nil || taken.Base != "" && h.Commit(taken.Base) == nil {
		return snapshotFiles{}
	}
	files := h.Tree(taken.Base)
	for path, file := range changed {
		files.Set(path, file)
	}
	if h.Anchor(taken.Head) != "" {
		head := h.Tree(taken.Head)
		for _, change := range head.Changes(files) {
			head.Set(change.Path, change.New)
		}
		files = head
	}
	return snapshotFiles{Files{files, trust(len(taken.Omitted) == 0)}, taken.Head, taken.Tracked()}
}

// lastSnapshotted returns the last turn that changes files ahead of a commit, or of
// a change that no turn made.
func (b *builder) lastSnapshotted(first, limit int) (last int) {
	for turn := first; turn <= limit; turn++ {
		s := b.snapshots[turn]
		if s == nil || turn > first && (s.start.head != b.snapshots[first].start.head || len(b.snapshots[turn-1].end.Changes(s.start.Tree)) > 0) {
			break
		}
		if s.changes() {
			last = turn
		}
	}
	return last
}

// fromSnapshots returns a segment with the files that snapshots give.
func (b *builder) fromSnapshots(turns Turns) Segment {
	segment := Segment{Turns: turns, After: map[int]Files{}}
	for turn := turns.First; turn < turns.Last; turn++ {
		if s := b.snapshots[turn]; s != nil {
			segment.After[turn] = s.end.Files
		}
	}
	first, last := b.snapshots[turns.First], b.snapshots[turns.Last]
	if first == nil {
		return segment
	}
	if segment.Start = first.start.Files; first.start.head != first.start.Commit {
		segment.LostHead = first.start.head
	}
	if last == nil {
		return segment
	}
	if segment.Final = last.end.Files; last.end.head != first.start.head {
		segment.ResultCommit = last.end.head
	}
	if segment.Start.Trust != fixtures.Verified || segment.Final.Trust != fixtures.Verified {
		segment.Notes = append(segment.Notes, "a snapshot left out a large file, or was taken only at the next prompt")
	}
	return segment
}
