package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"replaybench/internal/layout"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
	"replaybench/suites"
)

const (
	// mostRetries bounds the attempts after a trial's first error.
	mostRetries = 2
	// mostErrors is how many of a model's trials in a row may end in an error
	// before the run stops, rather than sit out an outage case by case.
	mostErrors = 8
)

// An attempt is one try at a slot.
type attempt struct {
	slot
	model *suites.Model
	// retries counts the slot's errors in this sitting, and errors all of them.
	retries, errors int
}

// played is an attempt that has ended.
type played struct {
	attempt
	// trial is nil if nothing was stored.
	trial *record.Trial
	// stop says why no further trial may start, if none may.
	stop string
	// unfit marks an error that is the case's and not the model's provider's.
	unfit bool
}

// ended gives a trial its place in the run. err is its error, if it is one.
func (a attempt) ended(t record.Trial, err error) played {
	p := played{attempt: a, trial: &t}
	t.Role, t.Index, t.Retries = a.role, a.index, a.retries
	errorNumber := 0
	if err != nil {
		_, p.unfit = errors.AsType[*trial.UnfitError](err)
		errorNumber, t.GaveUp = a.errors+1, p.unfit || a.retries == mostRetries
	}
	if engine.IsFatal(err) {
		p.stop = a.armKey.model + ": " + t.Reason
	}
	t.Dir = layout.TrialDir(a.suite, a.name, a.armKey.model, string(a.role), a.index, errorNumber)
	return p
}

// A scheduler keeps the jobs busy with the trials that the verdict needs.
type scheduler struct {
	// play runs an attempt and stores it. It is called concurrently.
	play func(context.Context, attempt) played

	record  *record.Run
	options Options
	ledger  *ledger
	queue   []attempt
	// taken holds the slots that have been queued in this sitting.
	taken  map[slot]bool
	errors map[slot]int
	// streak counts each model's errors since its last scored trial.
	streak        map[string]int
	done, running int
	dollars       float64
	tokens        int64
	stop          string
}

func newScheduler(run *record.Run, o Options) *scheduler {
	s := &scheduler{
		record: run, options: o, ledger: newLedger(&run.Plan, run.Shard, false),
		taken: map[slot]bool{}, errors: map[slot]int{}, streak: map[string]int{},
	}
	for i := range run.Trials {
		// What an earlier sitting gave up on gets another chance.
		t := &run.Trials[i]
		if s.count(t); t.Outcome != record.Error {
			s.ledger.add(t)
		}
	}
	return s
}

func (s *scheduler) count(t *record.Trial) {
	if t.StoredFrom != "" {
		return
	}
	s.done, s.tokens = s.done+1, s.tokens+t.Usage.Tokens()
	if t.CostUSD != nil {
		s.dollars += *t.CostUSD
	}
	if t.Outcome == record.Error {
		s.errors[slot{armOf(t), t.Index}]++
	}
}

// run returns once no trial is needed, or with the reason that it stopped short.
// Trials under way are paid for, so they end by themselves unless ctx does.
func (s *scheduler) run(ctx context.Context) (stopped string) {
	results := make(chan played)
	var ended *record.Trial
	for {
		// Deciding costs time in the size of the suite, so it waits until a job is idle.
		if len(s.queue) < s.options.Jobs-s.running {
			s.refill()
		}
		for stopped = s.reasonToStop(ctx); stopped == "" && s.running < s.options.Jobs && len(s.queue) > 0; s.running++ {
			next := s.queue[0]
			s.queue, next.errors = s.queue[1:], s.errors[next.slot]
			go func() { results <- s.play(ctx, next) }()
		}
		s.options.Progress(Progress{Ended: ended, Done: s.done, Running: s.running, Waiting: len(s.queue)})
		if s.running == 0 {
			if len(s.queue) == 0 {
				return ""
			}
			return stopped
		}
		result := <-results
		s.running--
		s.settle(result)
		ended = result.trial
	}
}

func (s *scheduler) refill() {
	for _, a := range s.ledger.needed() {
		if !s.taken[a.slot] {
			s.taken[a.slot], s.queue = true, append(s.queue, a)
		}
	}
}

func (s *scheduler) reasonToStop(ctx context.Context) string {
	switch o := s.options; {
	case ctx.Err() != nil:
		return "interrupted"
	case s.stop != "":
		return s.stop
	case o.Budget > 0 && s.dollars >= o.Budget:
		return fmt.Sprintf("the budget of $%g is spent ($%.2f so far), so raise it", o.Budget, s.dollars)
	case o.TokenBudget > 0 && s.tokens >= o.TokenBudget:
		return fmt.Sprintf("the budget of %d tokens is spent (%d so far), so raise it", o.TokenBudget, s.tokens)
	default:
		return ""
	}
}

func (s *scheduler) settle(p played) {
	s.stop = cmp.Or(s.stop, p.stop)
	t := p.trial
	if t == nil {
		s.queue = append(s.queue, p.attempt)
		return
	}
	s.record.Trials = append(s.record.Trials, *t)
	s.count(t)
	s.ledger.add(t)
	if t.Outcome != record.Error {
		s.streak[t.Model] = 0
		s.stop = cmp.Or(s.stop, s.uncounted(t, p.model))
		return
	}
	if t.Retries == 0 && !p.unfit {
		if s.streak[t.Model]++; s.streak[t.Model] == mostErrors {
			s.stop = cmp.Or(s.stop, fmt.Sprintf("%d trials of %s in a row ended in an error (%s)", mostErrors, t.Model, t.Reason))
		}
	}
	// At the back of the queue, an outage has the longest time to pass.
	if !t.GaveUp {
		p.retries++
		s.queue = append(s.queue, p.attempt)
	}
}

// uncounted says so if a budget cannot be kept, for want of a trial's figures.
func (s *scheduler) uncounted(t *record.Trial, m *suites.Model) string {
	switch {
	case s.options.Budget > 0 && t.CostUSD == nil:
		return t.Model + " reported no cost, so --budget cannot be kept; give it a price, or drop the budget"
	case s.options.TokenBudget > 0 && t.Usage.Tokens() == 0 && !m.SelfCheck():
		return t.Model + " reported no usage, so --token-budget cannot be kept; drop the budget"
	default:
		return ""
	}
}
