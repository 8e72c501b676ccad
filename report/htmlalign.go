package report

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/fixtures/session"
)

// An alignment is a replay set beside its original, or the reason that it cannot be.
type alignment struct {
	turns []alignedTurn
	err   error
}

// An alignedTurn has an empty part for a side that lacks the turn.
type alignedTurn struct {
	number           int
	original, replay part
}

// align compares a replay with the original, once for all that did the same.
func (o *original) align(replay []fixtures.Turn, options compare.Options, text *pageText) alignment {
	deeds, err := digest(replay, options)
	if err != nil {
		return alignment{err: err}
	}
	return o.alignments.get(deeds, func() (aligned alignment) {
		result, err := compare.Turns(o.turns, replay, options)
		if err != nil {
			return alignment{err: err}
		}
		for _, turn := range result.Turns {
			sides := alignedTurn{number: turn.Number}
			if turn.Original != nil {
				sides.original = o.sides.get(keyOf(turn), func() part { return newPart(originalSide(o.turns[turn.Number-1], turn, text)) })
			}
			if turn.Replay != nil {
				sides.replay = newPart(replaySide(replay[turn.Number-replay[0].Number], turn, text))
			}
			aligned.turns = append(aligned.turns, sides)
		}
		return aligned
	})
}

// digest covers all of a replay but its times, usage and ids of calls, which
// differ in every trial and which no side shows.
func digest(replay []fixtures.Turn, options compare.Options) ([sha256.Size]byte, error) {
	replay = slices.Clone(replay)
	for i := range replay {
		turn := &replay[i]
		turn.Start, turn.End, turn.Usage, turn.Calls = time.Time{}, time.Time{}, session.Usage{}, slices.Clone(turn.Calls)
		for j := range turn.Calls {
			turn.Calls[j].ID = ""
		}
	}
	hash := sha256.New()
	err := json.NewEncoder(hash).Encode([]any{replay, options})
	return [sha256.Size]byte(hash.Sum(nil)), err
}

// A sideKey names a turn of the original. How its paths are spelled can depend
// on the replay.
type sideKey struct {
	turn    int
	targets string
}

func keyOf(turn compare.Turn) sideKey {
	var targets strings.Builder
	for _, step := range turn.Steps {
		if step.Original != nil {
			targets.WriteString(step.Original.Target + "\n")
		}
	}
	return sideKey{turn.Number, targets.String()}
}

// offers offers both sides of each turn, those of the first divergence first. It
// adds the turns that the replay never reached to the trial.
func (a alignment) offers(shown *pageTrial) (offers []offer) {
	find := func(number int) int {
		return slices.IndexFunc(shown.Turns, func(t pageTurn) bool { return t.Number == number })
	}
	for _, turn := range a.turns {
		if find(turn.number) < 0 {
			shown.Turns = append(shown.Turns, pageTurn{Number: turn.number})
		}
	}
	for _, turn := range a.turns {
		into := &shown.Turns[find(turn.number)]
		sides := slices.DeleteFunc([]offer{{turn.original, &into.Original}, {turn.replay, &into.Replay}}, func(o offer) bool { return o.part == "" })
		if turn.number == shown.DivergedAt {
			offers = append(sides, offers...)
		} else {
			offers = append(offers, sides...)
		}
	}
	return offers
}
