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
	exact := b.fromSnapshots(all)
	if given.Base == "" && given.Diff == nil && exact.Start.Known() && exact.Final.Known() {
		return b.warned(b.withoutPrivate(exact)), nil
	}
	var l *commitRange
	if given.Diff == nil {
		l = b.findCommits(all.First, all.Last)
	}
	d := b.draft(all, l)
	if d.Skip != "" {
		d.Notes, d.Skip = append(d.Notes, d.Skip), ""
	}
	switch {
	case exact.Start.Known() && (given.Base == "" || given.Base == exact.Start.Commit):
		d.Start, d.LostHead = exact.Start, exact.LostHead
	default:
		commit := b.history.Tree(given.Base)
		if given.Base == "" {
			commit = b.bestStart(d, given.Diff)
		}
		start := b.mend(d, commit)
		given := given.Base != "" || given.Diff != nil
		d.Start = Files{start, trust(given && len(commit.Changes(start)) == 0 && len(b.redo(start, d.steps).misfits) == 0)}
	}
	if given.Diff != nil {
		if err := b.applyGiven(d, given.Diff); err != nil {
			return Segment{}, err
		}
	}
	b.conclude(d)
	if d.Skip == "" && d.Start == exact.Start {
		maps.Copy(d.After, exact.After)
	}
	if d.Skip != "" && given.Base != "" && len(b.redo(d.Start.Tree, d.steps).misfits) > 0 {
		d.Skip = fmt.Sprintf("its edits do not fit commit %.7s; check --base, or give the result with --diff", given.Base)
	}
	return b.warned(b.finish(d)), nil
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
