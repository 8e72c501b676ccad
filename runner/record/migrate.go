package record

import (
	"fmt"
	"strconv"
	"strings"

	"replaybench/compare"
	"replaybench/internal/disk/layout"
)

// Version 1 stored a trial's divergence only as a sentence, and no comparison.
// All that makes up for that is here, and the stored files are left as they are.
// Its checks' results, test by test, cannot be had again.

const schemaV1 = "replaybench/run/v1"

// migrate gives the trials and cases of a version 1 run the facts of their sentences.
func (r *Run) migrate() {
	r.Schema = layout.Schema
	for i := range r.Trials {
		t := &r.Trials[i]
		if turn, difference, found := strings.Cut(strings.TrimPrefix(t.Divergence, "turn "), ": "); found {
			t.DivergedAt, _ = strconv.Atoi(turn)
			t.Difference, t.ReasonSaysDivergence = difference, strings.Contains(t.Reason, t.Divergence)
		}
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		c.ReasonSaysDivergence = c.Divergence != "" && strings.Contains(c.Reason, c.Divergence)
	}
}

// compareAgain makes the comparison that a version 1 trial lacks.
func (r *Run) compareAgain(t Trial) (*compare.Result, error) {
	suite := r.Suite(t.Suite)
	if suite == nil {
		return nil, fmt.Errorf("%s is a trial of no suite in this run", t.Dir)
	}
	original, err := r.Original(t.Suite, t.Case)
	if err != nil {
		return nil, err
	}
	replay, err := r.Replay(t)
	if err != nil {
		return nil, err
	}
	return compare.Turns(original.Recording(), replay, t.CompareOptions(suite.Settings))
}
