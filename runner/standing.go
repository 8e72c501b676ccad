package runner

import (
	"cmp"
	"fmt"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/text/words"
	"replaybench/runner/record"
)

// A Standing is what a fixture's own files say of its requirements.
type Standing struct {
	State State `json:"state"`
	// Summary says that in words, with the reason.
	Summary string `json:"summary"`
	// Judge is the one whose proof this is.
	Judge string `json:"judge,omitempty"`
	// Requirements counts those that grade, and Dropped lists those that the recording misses.
	Requirements int                `json:"requirements"`
	Dropped      []fixtures.Dropped `json:"dropped,omitempty"`
	// RecordingFault is one that the judge found in the recording, beside the requirements.
	RecordingFault string `json:"recording_fault,omitempty"`
}

// A State says how far a case's requirements have come.
type State string

// The states.
const (
	// Unreviewed cases have no requirements.yaml, and Stale ones have one from before they changed.
	Unreviewed State = "unreviewed"
	Stale      State = "stale"
	Unfair     State = "unfair"
	// Unproved requirements have no proof by this judge yet.
	Unproved State = "unproved"
	Held     State = "held"
	// Failed means that no requirement can grade the case.
	Failed State = "failed"
)

// standing asks no judge. If the examination has none, any judge's proof counts.
func (e examination) standing() Standing { return e.standingWith(cachedProofs) }

// committedStanding goes by the fixture's files alone, and so is the same on every machine.
func (e examination) committedStanding() Standing {
	return e.standingWith(func(fixtures.Proof) []fixtures.Proof { return nil })
}

func (e examination) standingWith(cached func(wanted fixtures.Proof) []fixtures.Proof) Standing {
	review := e.fixture.CurrentReview()
	switch {
	case unfair(review) != "":
		return Standing{State: Unfair, Summary: unfair(review)}
	case review != nil, e.unreviewable() != "":
	case e.fixture.Review != nil:
		return Standing{State: Stale, Summary: "the case has changed since its review"}
	default:
		return Standing{State: Unreviewed, Summary: "not reviewed yet"}
	}
	var s Standing
	var proofs []fixtures.Proof
	for _, wanted := range e.wanted(review) {
		known := slices.Concat(e.fixture.Proofs, cached(wanted))
		if at := slices.IndexFunc(known, func(p fixtures.Proof) bool { return p.Digest == wanted.Digest }); at >= 0 && e.judgeDigest == "" {
			wanted = known[at]
		}
		proof, found := findProof(known, wanted)
		if !found {
			return Standing{State: Unproved, Summary: words.Count(len(review.Requirements), "requirement") + ", not proved yet"}
		}
		s.RecordingFault = cmp.Or(s.RecordingFault, proof.RecordingFault)
		proofs, s.Judge = append(proofs, proof), proof.Judge
		s.Dropped = append(s.Dropped, proof.Dropped...)
	}
	if why := e.unproved(review, proofs); why != "" {
		s.State, s.Summary = Failed, why
		return s
	}
	rubric, grading := record.Rubric{Requirements: review.Requirements, Proofs: proofs}, map[int]bool{}
	for _, proof := range rubric.Held() {
		for _, each := range rubric.ProvedBy(proof) {
			grading[each.ID] = true
		}
	}
	s.Dropped = slices.DeleteFunc(s.Dropped, func(d fixtures.Dropped) bool { return grading[d.ID] })
	s.State, s.Requirements, s.Summary = Held, len(grading), "the proof held for "+words.Count(len(grading), "requirement")
	if len(s.Dropped) > 0 {
		s.Summary += fmt.Sprintf(", and dropped %d that the recording misses", len(s.Dropped))
	}
	return s
}
