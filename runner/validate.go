package runner

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"replaybench/internal/redact"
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
}

// Validate proves each case with no model: its recorded result must pass, and
// doing nothing must fail. Of the options it uses Jobs, Sandbox, Warn and Progress.
func Validate(ctx context.Context, all []*suites.Suite, o Options) ([]Proof, error) {
	o.complete()
	space, err := openWorkspace(ctx, all, o)
	if err != nil {
		return nil, err
	}
	defer closeWorkspace(ctx, space, o)
	warnUnfenced(space, o)
	player := trial.Player{Model: suites.Model{Name: suites.Recorded, Engine: suites.Recorded}, Workspace: space}
	progress := Progress{}
	for _, s := range all {
		progress.Waiting += len(s.Cases)
	}
	var mu sync.Mutex
	step := func(waiting, running, done int) {
		mu.Lock()
		defer mu.Unlock()
		progress.Waiting, progress.Running, progress.Done = progress.Waiting+waiting, progress.Running+running, progress.Done+done
		o.Progress(progress)
	}
	proofs := make([]Proof, progress.Waiting)
	var jobs errgroup.Group
	jobs.SetLimit(o.Jobs)
	next := 0
	for _, s := range all {
		for _, c := range s.Cases {
			proof := &proofs[next]
			next++
			jobs.Go(func() error {
				step(-1, 1, 0)
				defer step(0, -1, 1)
				*proof = prove(ctx, s, c, player)
				proof.Reason = redact.FromEnvironment().WithVariables(s.Settings.Env).Shortened(proof.Reason)
				return ctx.Err()
			})
		}
	}
	if err := jobs.Wait(); err != nil {
		return nil, err
	}
	return proofs, nil
}

func prove(ctx context.Context, s *suites.Suite, c suites.Case, player trial.Player) Proof {
	proof := Proof{Suite: s.Name, Name: c.Name}
	prepared, err := trial.NewCase(s, c.Fixture)
	if prepared == nil {
		proof.Reason = cmp.Or(err, fmt.Errorf("it ends before turn %d", s.Settings.FromTurn)).Error()
		return proof
	}
	if c.Final.Known() {
		player.Engine = selfcheck.Recorded
		if t := prepared.Run(ctx, player).Trial; t.Outcome != record.Pass {
			if proof.Reason = t.Reason; t.Outcome == record.Fail {
				proof.Reason = "the recorded result fails: " + t.Reason
			}
			return proof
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
	return proof
}
