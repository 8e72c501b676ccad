package diff

import (
	"fmt"
	"slices"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/internal/git/pathglob"
	"replaybench/internal/text/words"
)

// Schema is the version of a Diff's JSON.
const Schema = "replaybench/diff/v1"

// A Diff is the comparison of B, as the replay, with A, as the original.
type Diff struct {
	Schema string `json:"schema"`
	A      *Side  `json:"a"`
	B      *Side  `json:"b"`
	// Notes say what the comparison could not see.
	Notes []string `json:"notes,omitempty"`
	*compare.Result

	original []fixtures.Turn
}

// Compare compares two sides. Turns keep the numbers that they have in a.
func Compare(a, b *Side) (*Diff, error) {
	a.trimTo(b)
	b.trimTo(a)
	d := &Diff{Schema: Schema, A: a, B: b, original: a.asOriginal()}
	options := b.options
	if b.Kind != kindTrial {
		options = a.options
	}
	// The checks that covered a trial say nothing of another original.
	if a.Kind != kindFixture {
		options.Covered = nil
	}
	unseen := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.unseen, b.unseen))))
	for _, file := range unseen {
		options.Ignore = append(slices.Clip(options.Ignore), pathglob.Literal(file))
	}
	if len(unseen) > 0 {
		d.Notes = append(d.Notes, "the edits leave out "+words.List(unseen, 3)+": a log does not show what shell commands write")
	}
	var err error
	if replay := b.asReplayOf(a); a.options.Anchored && a.Kind == kindTrial {
		d.Result, err = turnByTurn(a, replay, options)
	} else {
		d.Result, err = compare.Turns(d.original, replay, options)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot compare %s with %s: %w", b.Path, a.Path, err)
	}
	return d, nil
}

func (s *Side) first() int { return s.played[0].Number }

// trimTo cuts a session down to the stretch that a fixture or trial was made of.
func (s *Side) trimTo(other *Side) {
	if s.Kind != kindSession || other.Kind == kindSession {
		return
	}
	prompt := other.recording[other.first()-1].Prompt
	at := slices.IndexFunc(s.played, func(t fixtures.Turn) bool { return t.Prompt == prompt })
	if length := len(other.recording) - other.first() + 1; at >= 0 && length < len(s.played) {
		s.sketch(s.log.Turns()[at:min(at+length, len(s.played))])
	}
}

// asOriginal returns the side's turns, after those that it started from.
func (s *Side) asOriginal() []fixtures.Turn {
	earlier := make([]fixtures.Turn, s.first()-1)
	for i := range earlier {
		earlier[i].Number, earlier[i].After.Trust = i+1, fixtures.Verified
	}
	copy(earlier, s.recording)
	return append(earlier, s.played...)
}

// asReplayOf numbers the side's turns as those of the original.
func (s *Side) asReplayOf(original *Side) []fixtures.Turn {
	if s.Kind != kindSession && original.Kind != kindSession && slices.EqualFunc(s.recording, original.recording, samePrompt) {
		// Both are of one fixture, and a trial may have started at any turn of it.
		last := original.played[len(original.played)-1].Number
		if skip := max(0, original.first()-s.first()); skip < len(s.played) && s.first() <= last+1 {
			return s.played[skip:]
		}
	}
	turns := slices.Clone(s.played)
	for i := range turns {
		turns[i].Number = original.first() + i
	}
	return turns
}

func samePrompt(a, b fixtures.Turn) bool { return a.Prompt == b.Prompt }

// turnByTurn compares with an anchored trial, each of whose turns started from
// its fixture's files and not from the turn before.
func turnByTurn(original *Side, replay []fixtures.Turn, options compare.Options) (*compare.Result, error) {
	whole, err := compare.Turns(original.asOriginal(), replay, options)
	if err != nil {
		return nil, err
	}
	whole.Final, whole.Divergence, whole.Difference, whole.DivergedAt = nil, "", "", 0
	for i, turn := range replay[:min(len(replay), original.first()+len(original.played)-replay[0].Number)] {
		own := original.played[turn.Number-original.first()]
		one, err := compare.Turns(append(slices.Clip(original.recording[:turn.Number-1]), own), replay[i:i+1], options)
		if err != nil {
			return nil, err
		}
		whole.Turns[i] = one.Turns[0]
		if whole.DivergedAt == 0 {
			whole.Divergence, whole.Difference, whole.DivergedAt = one.Divergence, one.Difference, one.DivergedAt
		}
	}
	return whole, nil
}
