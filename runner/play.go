package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
)

// A player runs attempts, stores them and has them judged. It is safe for concurrent use.
type player struct {
	*panel
	engines *engineSet
}

func (pl player) play(ctx context.Context, a attempt) played {
	key, m := caseKey{a.suite, a.name}, pl.plan.model(a.armKey)
	c, suite := pl.plan.cases[key], pl.plan.suite(a.suite)
	// A trial that could not be reported is not paid for.
	if _, err := pl.store.copyOf(key); err != nil {
		return played{attempt: a, stop: cannotWrite(err)}
	}
	as := trial.Player{Model: *m, Engine: pl.engines.of[m], Workspace: pl.space, Origin: pl.plan.origins[m], Judged: pl.judges[a.suite] != nil}
	// Nor is one that could not be graded.
	if as.Judged {
		if rubric, err := pl.rubric(ctx, key); err != nil {
			return pl.save(ctx, a, c.Abandon(as, err))
		} else if rubric.LeftOut != "" {
			return played{attempt: a, leftOut: pl.store.rubric(key).LeftOut}
		}
	} else if lacksJudge(suite) {
		if by, _ := c.Grader(ctx, pl.space); by == record.ByLikeness {
			return played{attempt: a, stop: needsJudge(suite.Path, a.name).Error()}
		}
	}
	return pl.save(ctx, a, c.Run(ctx, as))
}

// warm runs a case's setup, and its checks on the recording. If they
// fail, its first trial finds that out again.
func (pl player) warm(ctx context.Context, key caseKey) {
	if len(pl.plan.suite(key.suite).Settings.Setup) > 0 {
		_, _ = pl.plan.cases[key].Grader(ctx, pl.space)
	}
}

// save masks an ended trial and appends it to the journal. Only then is it judged,
// so that nothing which befalls the judge can cost the replay.
func (pl player) save(ctx context.Context, a attempt, r trial.Result) played {
	switch interrupted := r.Err != nil && ctx.Err() != nil; {
	case errors.Is(r.Err, trial.ErrUngraded):
		return played{attempt: a, leftOut: r.Err.Error()}
	// An interrupted trial is run again on resuming. It is stored only for what it spent.
	case interrupted && r.Trial.Usage.Tokens() == 0:
		return played{attempt: a}
	case interrupted:
		r.Trial.Reason, r.Err = "interrupted", &engine.Fatal{Err: r.Err}
	}
	c, _ := pl.store.copyOf(caseKey{a.suite, a.name})
	unmasked := maps.Clone(r.Files)
	maskTrial(c.secrets, &r.Trial, r.Files)
	p := a.ended(r.Trial, r.Err)
	if r.Err == nil && pl.judges[a.suite] != nil {
		graded, err := pl.store.regrade(*p.trial, r.Files)
		p.trial = &graded
		if err != nil {
			p = a.ended(asError(graded, err), err)
		}
	}
	saved, err := pl.store.Append(*p.trial, r.Files)
	switch {
	case err != nil:
		if p.stop = cannotWrite(err); !saved {
			p.trial = nil
		}
	case p.trial.Unjudged:
		*p.trial, p.judgeErr = pl.judge(ctx, replayed{*p.trial, r.Files, unmasked})
		if engine.IsFatal(p.judgeErr) {
			p.stop = p.trial.Reason
		}
	}
	return p
}

func asError(t record.Trial, err error) record.Trial {
	t.Outcome, t.Reason = record.Error, err.Error()
	return t
}

func cannotWrite(err error) string { return fmt.Sprintf("cannot write to the run folder (%v)", err) }
