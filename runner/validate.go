package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"replaybench/internal/workspace"
	"replaybench/runner/internal/engine/selfcheck"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
	"replaybench/suites"
)

// A Proof says whether a case can tell good work from none.
type Proof struct {
	Suite string `json:"suite"`
	Name  string `json:"name"`
	Valid bool   `json:"valid"`
	// Reason says how doing nothing fails a valid case, or what is wrong.
	Reason   string          `json:"reason"`
	GradedBy record.GradedBy `json:"graded_by,omitempty"`
	// Flaky lists the tests that both pass and fail on the recording, and so grade nothing.
	Flaky []string `json:"flaky,omitempty"`
	// Requirements is nil for a case that has none, in a suite that has no judge.
	Requirements *Standing `json:"requirements,omitempty"`
}

// Validate proves each case with no model: its recorded result must pass, and
// doing nothing must fail. For requirements it goes by the proofs that [Review] has kept.
// Of the options it uses Jobs, Sandbox, Private, Warn and Progress.
//
// If ctx ends first, it returns the proofs that were finished by then, and ctx's error.
func Validate(ctx context.Context, all []*suites.Suite, o Options) ([]Proof, error) {
	o.complete()
	if !slices.ContainsFunc(all, hasCases) {
		return nil, noCase(all)
	}
	space, err := openWorkspace(ctx, all, o)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	defer closeWorkspace(ctx, space, o)
	warnUnfenced(space, o)
	total := 0
	for _, s := range all {
		total += len(s.Cases)
	}
	finished, ended := make([]atomic.Pointer[Proof], total), make(chan error, 1)
	go func() { ended <- validateAll(ctx, all, space, finished, o) }()
	err, _ = receive(ctx, ended)
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	var proofs []Proof
	for i := range finished {
		if proof := finished[i].Load(); proof != nil {
			proofs = append(proofs, *proof)
		}
	}
	if len(proofs) < total {
		return proofs, ctx.Err()
	}
	return proofs, nil
}

// validateAll gives each case's proof its place in finished.
func validateAll(ctx context.Context, all []*suites.Suite, space *workspace.Workspace, finished []atomic.Pointer[Proof], o Options) error {
	count := newCounter(o, "tried", len(finished))
	var jobs errgroup.Group
	jobs.SetLimit(o.Jobs)
	next := 0
	for _, s := range all {
		digest := judgeDigest(s)
		secrets := suiteSecrets(s)
		for _, c := range s.Cases {
			place := &finished[next]
			next++
			jobs.Go(func() error {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				done := count.start()
				proof, err := validate(ctx, s, c, digest, space)
				// A check that the interrupt cut off says nothing of its case.
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if proof.Reason = secrets.Shortened(proof.Reason); err == nil {
					place.Store(&proof)
				}
				done("")
				return err
			})
		}
	}
	return jobs.Wait()
}

// validate says what would grade a case, and whether that can. judgeDigest is empty
// if the suite has no judge.
func validate(ctx context.Context, s *suites.Suite, c suites.Case, judgeDigest string, space *workspace.Workspace) (Proof, error) {
	proof := Proof{Suite: s.Name, Name: c.Name}
	prepared, err := trial.NewCase(s, c.Fixture)
	if prepared == nil {
		proof.Reason = cmp.Or(err, fmt.Errorf("it ends before turn %d", s.Settings.FromTurn)).Error()
		return proof, nil
	}
	if err := checkQuotes(prepared, c.Review); err != nil {
		return proof, err
	}
	standing := examination{Case: prepared, fixture: c.Fixture, judgeDigest: judgeDigest}.standing()
	judged := isJudged(s, c, judgeDigest)
	if judged || standing.State == Unfair {
		proof.Requirements = &standing
	}
	if standing.State == Unfair {
		proof.Reason = standing.Summary
		return proof, nil
	}
	proof, sound := tryWithoutJudge(ctx, prepared, c, space, proof)
	if sound {
		proof.Flaky = prepared.Flaky(ctx, space)
	}
	if !judged || !sound {
		return proof, nil
	}
	grader, _ := prepared.Grader(ctx, space)
	switch {
	// Until requirements are proved, the checks are what is known to grade it.
	case standing.State != Held && grader == record.ByChecks:
	case standing.State == Failed:
		proof.Valid, proof.GradedBy, proof.Reason = false, "", leftOutFor(standing.Summary, grader)
	default:
		proof.Valid, proof.GradedBy, proof.Reason = true, record.ByRequirements, standing.Summary
	}
	return proof, nil
}

// isJudged reports whether a case's requirements are meant to grade it. A suite of
// self-checks is given its model and its judge when it is run.
func isJudged(s *suites.Suite, c suites.Case, judgeDigest string) bool {
	return judgeDigest != "" || c.Review != nil && !s.NoJudge
}

// tryWithoutJudge fills in a proof by checks and likeness. sound is false if the
// case could not be run at all, or its recorded result fails.
func tryWithoutJudge(ctx context.Context, prepared *trial.Case, c suites.Case, space *workspace.Workspace, proof Proof) (_ Proof, sound bool) {
	player := trial.Player{Model: suites.Model{Name: suites.Recorded, Engine: suites.Recorded}, Workspace: space, Judged: true}
	if c.Final.Known() {
		player.Engine = selfcheck.Recorded
		if t := prepared.Run(ctx, player).Trial; t.Outcome != record.Pass {
			if proof.Reason = t.Reason; t.Outcome == record.Fail {
				proof.Reason = "the recorded result fails: " + t.Reason
			}
			return proof, false
		}
	}
	player.Engine = selfcheck.Idle
	t := prepared.Run(ctx, player).Trial
	proof.Valid, proof.Reason, proof.GradedBy = t.Outcome == record.Fail, t.Reason, t.GradedBy()
	switch {
	case t.Outcome == record.Pass:
		proof.Reason = trial.ErrUngraded.Error()
	case proof.Valid && !c.Final.Known():
		proof.Reason += " (there is no final.diff to show that the case can pass)"
	}
	return proof, t.Outcome != record.Error
}
