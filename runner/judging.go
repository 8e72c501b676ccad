package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"replaybench/fixtures"
	"replaybench/internal/disk/layout"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/grade"
	"replaybench/runner/internal/journal"
	"replaybench/runner/internal/judge"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
)

// A replayed trial is one that is stored, with the files of its folder.
type replayed struct {
	record.Trial
	files map[string][]byte
	// unmasked holds those files as they were made. Of an earlier sitting's
	// trial there are only the masked ones.
	unmasked map[string][]byte
}

// diffAfter returns the files after a turn, among those of a trial's folder.
func diffAfter(t *record.Trial, files map[string][]byte, turn int) []byte {
	return files[layout.Diff(turn, len(t.Turns) > 0 && turn == t.Turns[len(t.Turns)-1].Number)]
}

// judge gets the judgements that an unjudged trial lacks, and returns it graded. With
// an error, the trial is still unjudged, and its reason says why.
func (pn *panel) judge(ctx context.Context, r replayed) (record.Trial, error) {
	rubric, err := pn.rubric(ctx, caseKey{r.Suite, r.Case})
	if err == nil && rubric.LeftOut == "" {
		for _, proof := range rubric.Held() {
			if err = pn.judgeOnce(ctx, r, rubric, proof); err != nil {
				break
			}
		}
	}
	t, gradeErr := pn.store.regrade(r.Trial, r.files)
	if err = cmp.Or(err, gradeErr); err != nil && t.Unjudged {
		t.Reason = pn.secrets(caseKey{r.Suite, r.Case}).Shortened(err.Error())
	}
	return t, err
}

// judgeOnce makes sure of one judgement. Trials with equal files share it, also when
// they end together. One that is undecided is asked for again in a later sitting.
func (pn *panel) judgeOnce(ctx context.Context, r replayed, rubric *record.Rubric, proof fixtures.Proof) error {
	key := judgementKey(&r.Trial, r.files, rubric, proof.LastTurn)
	_, err, _ := pn.asking.Do(key, func() (any, error) {
		_, asked := pn.asked.Load(key)
		if known := pn.store.facts.Get(key).Judgement; known != nil && (asked || !known.Open()) {
			return nil, nil
		}
		found, err := pn.ask(ctx, r, rubric, proof)
		if err != nil {
			return nil, err
		}
		maskJudgement(withFiles(pn.secrets(caseKey{r.Suite, r.Case}), r.unmasked), found)
		pn.asked.Store(key, true)
		return nil, pn.store.keep(journal.Fact{Key: key, Judgement: found})
	})
	return err
}

// ask finds out whose fault the failed checks are, and unless one is the trial's, asks the judge.
func (pn *panel) ask(ctx context.Context, r replayed, rubric *record.Rubric, proof fixtures.Proof) (*grade.Judgement, error) {
	c, stretch := pn.plan.cases[caseKey{r.Suite, r.Case}], trial.Stretch{First: proof.FirstTurn, Last: proof.LastTurn}
	diff := diffAfter(&r.Trial, r.unmasked, stretch.Last)
	var ran map[string]*grade.Check
	if stored := r.unmasked[layout.CheckResults]; stored != nil {
		if err := json.Unmarshal(stored, &ran); err != nil {
			return nil, fmt.Errorf("%s of %s: %w", layout.CheckResults, r.Dir, err)
		}
	}
	failed := map[int]judge.FailedCheck{}
	for i, check := range grade.ChecksAfter(&r.Trial, stretch.Last) {
		if check.Passed {
			continue
		}
		failure := trial.Failure{Stretch: stretch, Check: i, Reason: check.Reason, Ran: ran[check.Output], Diff: diff}
		if m := pn.plan.model(armOf(&r.Trial)); m != nil {
			failure.Overlay = m.Files
		}
		tests, broke, err := c.Blame(ctx, pn.space, failure)
		if err != nil {
			return nil, err
		} else if broke != "" {
			return &grade.Judgement{Broke: grade.CheckFailure(check.Command, broke)}, nil
		}
		failed[i] = judge.FailedCheck{Output: string(r.files[check.Output]), Tests: tests}
	}
	task, _ := c.Task(stretch)
	return pn.judges[r.Suite].Files(ctx, task, diff, rubric.ProvedBy(proof), failed)
}

// judgeStored judges the trials in the run's folder that are not judged as the run now
// grades. It returns an error only if the run cannot go on.
func (pn *panel) judgeStored(ctx context.Context) error {
	if err := pn.store.refresh(); err != nil {
		return unwritable(err)
	}
	trials, waiting := pn.store.run.Trials, map[string]int{}
	for i, t := range trials {
		if rubric := pn.store.rubric(caseKey{t.Suite, t.Case}); t.Unjudged && (rubric == nil || rubric.LeftOut == "") {
			waiting[t.Dir] = i
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	count := newCounter(pn.options, "judged", len(waiting))
	jobs, stopping := errgroup.WithContext(ctx)
	jobs.SetLimit(pn.options.Jobs)
	_, err := journal.Read(pn.store.run.Dir, func(e journal.Entry) error {
		i, waits := waiting[e.Trial.Dir]
		if !waits || stopping.Err() != nil {
			return nil
		}
		files, err := e.Files()
		if err != nil {
			return err
		}
		jobs.Go(func() (err error) {
			done := count.start()
			trials[i], err = pn.judge(ctx, replayed{trials[i], files, files})
			if t := &trials[i]; err == nil || !engine.IsFatal(err) {
				done(strings.TrimSuffix(fmt.Sprintf("%s/%s on %s: %s: %s", t.Suite, t.Case, t.Model, t.Outcome, t.Reason), ": "))
				return nil
			}
			return err
		})
		return nil
	})
	return cmp.Or(jobs.Wait(), err)
}

// catchUp does all that precedes a sitting's trials: it reviews and proves these
// cases, and judges the trials that are stored. It says why it stopped, if it did.
func (pn *panel) catchUp(ctx context.Context, keys []caseKey) (stopped string) {
	if len(keys) == 0 {
		return ""
	}
	err := pn.examineAll(ctx, keys)
	if err == nil {
		err = pn.judgeStored(ctx)
	} else {
		err = errors.Join(err, pn.store.refresh())
	}
	pn.store.noteFacts()
	switch {
	case ctx.Err() != nil:
		return "interrupted"
	case err != nil:
		return pn.store.secrets.Shortened(err.Error())
	default:
		return ""
	}
}
