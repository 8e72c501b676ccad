package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/redact"
	"replaybench/internal/text"
	"replaybench/runner/internal/judge"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
)

// An examination is the review of one case, and the proof of its requirements with one judge.
type examination struct {
	*trial.Case
	fixture     *fixtures.Fixture
	judgeDigest string
	// judge and secrets are needed only to ask for what is not known yet.
	judge   *judge.Judge
	secrets *redact.Secrets
}

// unfair says why a review leaves its case out, if it does. The review may be nil.
func unfair(r *fixtures.Review) string {
	if r == nil || r.Fair {
		return ""
	}
	return "unfair: " + cmp.Or(r.Reason, "its requirements.yaml says so")
}

// checkQuotes holds the quotes that a person wrote against what a candidate is sent.
// A model's were checked as it wrote them.
func checkQuotes(c *trial.Case, r *fixtures.Review) error {
	if r == nil || !r.Edited() {
		return nil
	}
	task, _ := c.Task(c.Whole())
	var problems []error
	for _, each := range r.Requirements {
		if each.Quote == "" || redact.Masked(each.Quote) {
			continue
		}
		if _, found := judge.Quoted(task, each.Quote); !found {
			problems = append(problems, fmt.Errorf("%s: the quote of requirement %d is not in what a candidate is sent; copy it from a prompt, or remove \"quote\"", each.Position, each.ID))
		}
	}
	return errors.Join(problems...)
}

// unreviewable says why a model cannot write the case's requirements, if it cannot.
func (e examination) unreviewable() string {
	switch final := e.fixture.Final; {
	case !final.Known():
		return "it has no final.diff to review; add one, or write its requirements.yaml"
	case len(final.Diff) == 0:
		return "its recording changes no file"
	default:
		return ""
	}
}

// review has the judge write the case's review.
func (e examination) review(ctx context.Context) (*fixtures.Review, error) {
	task, recorded := e.Task(e.Whole())
	review, err := e.judge.Review(ctx, task, recorded.Diff)
	if err != nil {
		return nil, err
	}
	review = e.secrets.Review(review)
	review.Sign(e.judge.Model.Name, e.fixture)
	return review, nil
}

// wanted returns the proofs that a review needs, with no findings yet.
func (e examination) wanted(review *fixtures.Review) (proofs []fixtures.Proof) {
	if review == nil || !review.Fair {
		return nil
	}
	all, basis := record.Rubric{Requirements: review.Requirements}, e.fixture.Basis()
	for _, s := range e.Stretches() {
		proof := fixtures.Proof{JudgeDigest: e.judgeDigest, FirstTurn: s.First, LastTurn: s.Last}
		owed := fixtures.Review{Requirements: all.ProvedBy(proof)}
		if task, after := e.Task(s); len(owed.Requirements) > 0 && e.Changes(s) {
			proof.Digest = text.Hash(fmt.Sprintf("%s %s %v %q %q", basis, owed.Digest(), s, task.Before, after.Diff))
			proofs = append(proofs, proof)
		}
	}
	return proofs
}

func proofKey(p fixtures.Proof) string { return "proof " + p.JudgeDigest + " " + p.Digest }

// findProof returns the known proof that stands for a wanted one.
func findProof(known []fixtures.Proof, wanted fixtures.Proof) (fixtures.Proof, bool) {
	if at := slices.IndexFunc(known, func(p fixtures.Proof) bool { return proofKey(p) == proofKey(wanted) }); at >= 0 {
		return known[at], true
	}
	return wanted, false
}

// prove has the judge make a wanted proof.
func (e examination) prove(ctx context.Context, review *fixtures.Review, wanted fixtures.Proof) (fixtures.Proof, error) {
	task, recorded := e.Task(trial.Stretch{First: wanted.FirstTurn, Last: wanted.LastTurn})
	found, err := e.judge.Prove(ctx, task, recorded, (&record.Rubric{Requirements: review.Requirements}).ProvedBy(wanted))
	wanted.Judge, wanted.Held, wanted.Reason = e.judge.Model.Name, found.Held, e.secrets.Shortened(found.Reason)
	wanted.RecordingFault = e.secrets.Shortened(found.RecordingFault)
	for _, d := range found.Dropped {
		d.Text, d.Evidence = e.secrets.Text(d.Text), e.secrets.Shortened(d.Evidence)
		wanted.Dropped = append(wanted.Dropped, d)
	}
	return wanted, err
}

// unproved says why requirements cannot be trusted to grade the case, or is empty if they can.
func (e examination) unproved(review *fixtures.Review, proofs []fixtures.Proof) string {
	switch {
	case review == nil:
		return e.unreviewable()
	case len(proofs) == 0:
		return "no requirement is of a replayed turn that changes files"
	}
	anyHeld := slices.ContainsFunc(proofs, func(p fixtures.Proof) bool { return p.Held })
	for _, p := range proofs {
		// A requirement that names no turn is tried on each, and need not hold on all.
		owed := slices.ContainsFunc(review.Requirements, func(r fixtures.Requirement) bool { return p.Covers(r.Turn) })
		switch {
		case !anyHeld:
			return "its requirements were not proved: " + p.Reason
		case !p.Held && owed:
			return fmt.Sprintf("the requirements of its turn %d were not proved: %s", p.LastTurn, p.Reason)
		}
	}
	return ""
}

// unprovedTurns returns the turns in which the recording changes files, and that no proof covers.
func (e examination) unprovedTurns(proofs []fixtures.Proof) (turns []int) {
	for _, s := range e.Stretches() {
		if e.Changes(s) && !slices.ContainsFunc(proofs, func(p fixtures.Proof) bool { return p.Held && p.LastTurn == s.Last }) {
			turns = append(turns, s.Last)
		}
	}
	return turns
}

// leftOutFor says why a case that no requirement grades does not count, given what
// else it would rest on. One that its checks cover counts all the same.
func leftOutFor(unproved string, grader record.GradedBy) string {
	if grader == record.ByChecks {
		return ""
	}
	return "nothing can grade it, since " + unproved
}
