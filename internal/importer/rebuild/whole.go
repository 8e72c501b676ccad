package rebuild

import (
	"fmt"
	"maps"

	"replaybench/fixtures"
)

// Given is what the user says about a whole session.
type Given struct {
	// Base is the id of the starting commit, or "".
	Base string
	// Diff leads from there to the result, or is nil.
	Diff []byte
}

// Whole makes one segment of all a session's turns. The error is for a diff that
// does not apply.
func Whole(s Source, given Given) (Segment, error) {
	b := newBuilder(s)
	all := Turns{1, len(b.trace.Turns)}
	shot := b.fromShots(all)
	if given.Base == "" && given.Diff == nil && shot.Start.Known() && shot.Final.Known() {
		return b.warned(b.withoutPrivate(shot)), nil
	}
	var l *landing
	if given.Diff == nil {
		l = b.landing(all.First, all.Last)
	}
	d := b.draft(all, l)
	if d.Unfit != "" {
		d.Notes, d.Unfit = append(d.Notes, d.Unfit), ""
	}
	switch {
	case shot.Start.Known() && (given.Base == "" || given.Base == shot.Start.Commit):
		d.Start, d.LostHead = shot.Start, shot.LostHead
	default:
		commit := b.history.Tree(given.Base)
		if given.Base == "" {
			commit = b.bestStart(d, given.Diff)
		}
		start := b.mend(d, commit)
		vouched := given.Base != "" || given.Diff != nil
		d.Start = Files{start, trust(vouched && len(commit.Changes(start)) == 0 && len(b.redo(start, d.steps).misfits) == 0)}
	}
	if given.Diff != nil {
		if err := b.applyGiven(d, given.Diff); err != nil {
			return Segment{}, err
		}
	}
	b.conclude(d)
	if d.Unfit == "" && d.Start == shot.Start {
		maps.Copy(d.After, shot.After)
	}
	if d.Unfit != "" && given.Base != "" {
		d.Unfit = fmt.Sprintf("its edits do not fit commit %.7s; check --base, or give the result with --diff", given.Base)
	}
	return b.warned(b.withoutPrivate(d.Segment)), nil
}

// applyGiven takes a diff from the starting commit, as "git diff HEAD" prints it,
// or else from the uncommitted starting files.
func (b *builder) applyGiven(d *draft, diff []byte) error {
	commit := b.history.Tree(d.Start.Commit)
	final, err := commit.Apply(diff)
	if err == nil {
		for _, dirty := range commit.Changes(d.Start.Tree) {
			if final.File(dirty.Path).Equal(dirty.Old) {
				final.Set(dirty.Path, dirty.New)
			}
		}
	} else if final, _ = d.Start.Apply(diff); final == nil {
		return fmt.Errorf("commit %.7s: %w", commit.Commit, err)
	}
	d.Final = Files{final, fixtures.Verified}
	return nil
}

// warned notes what would keep a segment from being cut out by itself.
func (b *builder) warned(s Segment) Segment {
	if reason := b.needsOutside(s.Turns); reason != "" {
		s.Notes = append(s.Notes, reason)
	}
	return s
}
