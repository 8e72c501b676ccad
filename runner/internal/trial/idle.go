package trial

import (
	"context"
	"errors"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/runner/record"
)

// ErrUngraded says that a model which does nothing would pass the case. Its trials
// could only ever be green, so none is paid for.
var ErrUngraded = errors.New("doing nothing passes; add a check that fails on the starting files")

// Ungraded reports whether doing nothing is known to pass without running anything,
// as it is for some cases that have no check.
func (c *Case) Ungraded() bool { return len(c.checks) == 0 && !c.unlikeWhenIdle(c.cut()) }

// unlikeWhenIdle reports whether likeness fails a replay that changes nothing.
func (c *Case) unlikeWhenIdle(legs []leg) bool {
	var t record.Trial
	var replay []fixtures.Turn
	for _, l := range legs {
		for number := l.first; number <= l.last; number++ {
			turn, played := record.Turn{Number: number}, fixtures.Turn{After: c.after(l.first - 1)}
			if played.Number = number; slices.Contains(l.vouched, number) {
				turn.GradedBy = record.ByChecks
			}
			t.Turns, replay = append(t.Turns, turn), append(replay, played)
		}
	}
	// A recording that cannot be compared is an error of its trials, which say why.
	return Grade(&t, c.suite.Settings, c.turns, replay) != nil || t.Outcome == record.Fail
}

// failsWhenIdle reports whether a replay that changes nothing fails. If only a
// check fails it, and that check vouches for no turn yet, it vouches for the last.
func (p *prober) failsWhenIdle(ctx context.Context, legs []leg) bool {
	if p.unlikeWhenIdle(legs) {
		return true
	}
	for i := range legs {
		l := &legs[i]
		for n, c := range p.checks {
			want, tests := check.Result{}, l.first-1
			if l.want != nil {
				want, tests = l.want[n], l.last
			}
			fails := func(got check.Result) bool {
				passed, _ := check.Judge(l.before[n], want, got, c.IgnoreTests)
				return !passed
			}
			// One red run may be a flaky test, unless the recording has shown it twice.
			if fails(l.before[n]) && (l.want != nil && l.vouched != nil || fails(p.run(ctx, n, l.first-1, tests, true))) {
				if l.vouched == nil {
					l.vouched = []int{l.last}
				}
				return true
			}
		}
	}
	return false
}
