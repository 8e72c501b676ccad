package trial

import (
	"context"
	"errors"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/internal/workspace"
	"replaybench/runner/internal/grade"
	"replaybench/runner/record"
)

// ErrUngraded says that a model which does nothing would pass the case. Its trials
// could only ever be green, so none is paid for.
var ErrUngraded = errors.New("doing nothing passes; add a check that fails on the starting files")

// Ungraded reports whether doing nothing is known to pass without running anything,
// as it is for some cases that have no check.
func (c *Case) Ungraded() bool { return len(c.checks) == 0 && !c.unlikeWhenIdle(c.cut()) }

// HasChecks reports whether the fixture or the suite has any.
func (c *Case) HasChecks() bool { return len(c.checks) > 0 }

// unlikeWhenIdle reports whether likeness fails a replay that changes nothing.
func (c *Case) unlikeWhenIdle(segments []segment) bool {
	var t record.Trial
	var replay []fixtures.Turn
	for _, s := range segments {
		for number := s.first; number <= s.last; number++ {
			turn, played := record.Turn{Number: number}, fixtures.Turn{After: c.after(s.first - 1)}
			if played.Number = number; slices.Contains(s.covered, number) {
				turn.GradedBy = record.ByChecks
			}
			t.Turns, replay = append(t.Turns, turn), append(replay, played)
		}
	}
	// A recording that cannot be compared is an error of its trials, which say why.
	var facts grade.Facts
	return facts.Compare(&t, c.suite.Settings, c.turns, replay) != nil || grade.Trial(t, facts, c.suite.Settings).Outcome == record.Fail
}

// Grader returns what the case rests on without requirements: likeness if that grades
// any turn, else checks, or "" if doing nothing passes. It runs the checks, once.
func (c *Case) Grader(ctx context.Context, w *workspace.Workspace) (record.GradedBy, error) {
	if _, err := c.prepare(ctx, w); err != nil {
		return "", err
	}
	return c.grader, nil
}

// failsIdle returns what fails a replay that changes nothing. If only a check fails
// it, and that check covers no turn yet, it covers the last.
func (c *Case) failsIdle(ctx context.Context, p *workspace.Prover, segments []segment) record.GradedBy {
	if c.unlikeWhenIdle(segments) {
		return record.ByLikeness
	}
	for i := range segments {
		s := &segments[i]
		for n, each := range c.checks {
			fails := func(got check.Result) bool {
				passed, _ := check.Evaluate(s.before[n], s.want[n], got, each.IgnoreTests)
				return !passed
			}
			// One red run may be a flaky test, unless the recording has shown it twice.
			confirmed := c.after(s.last).Known() && s.covered != nil
			if fails(s.before[n]) && (confirmed || fails(p.RunAgain(ctx, each, c.after(s.first-1).Diff, c.testsOf(*s)))) {
				if s.covered == nil {
					s.covered = []int{s.last}
				}
				return record.ByChecks
			}
		}
	}
	return ""
}
