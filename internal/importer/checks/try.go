package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/internal/text/words"
	"replaybench/internal/workspace"
)

// A Trial tries checks on one case's starting files and on its result.
type Trial struct {
	Lab    *workspace.Lab
	Recipe workspace.Recipe
	// Final leads from the starting files to the result.
	Final []byte
	Terms Terms
}

// An Outcome is what came of trying checks.
type Outcome struct {
	Checks []fixtures.Check
	// Turned says that one of them goes from red to green.
	Turned bool
	Notes  []string
}

// Given tries checks that the user chose, and keeps them whatever comes of it.
// The error is for a failed setup or a broken sandbox.
func (t Trial) Given(ctx context.Context, given []fixtures.Check) (Outcome, error) {
	o := Outcome{Checks: given}
	for _, c := range given {
		after, err := t.run(ctx, c, t.Final)
		if err != nil {
			return o, err
		}
		if ok, reason := check.Judge(check.Result{}, check.Result{}, after, c.IgnoreTests); !ok {
			o.Notes = append(o.Notes, fmt.Sprintf("the recorded result fails %q (%s), so no run can use the case until that is mended", c.Run, reason))
			continue
		}
		turned, _, err := t.turns(ctx, c, after)
		if err != nil {
			return o, err
		}
		o.Turned = o.Turned || turned
	}
	return o, nil
}

// Mined keeps, of each choice, the first command that the result passes.
func (t Trial) Mined(ctx context.Context, choices []Choice) (Outcome, error) {
	const mostTries = 3
	var o Outcome
	for _, choice := range choices {
		for _, command := range choice[:min(len(choice), mostTries)] {
			c := t.Terms.Apply(command)
			after, err := t.run(ctx, c, t.Final)
			if err != nil {
				return Outcome{}, err
			}
			failing := failingTests(after, c.IgnoreTests)
			c.IgnoreTests = sortedSet(append(c.IgnoreTests, failing...))
			if ok, reason := check.Judge(check.Result{}, check.Result{}, after, c.IgnoreTests); !ok || len(failing) > 0 && 2*len(failing) >= len(after.Tests) {
				if ok {
					reason = failing[0] + " fails"
				}
				o.Notes = append(o.Notes, fmt.Sprintf("%q is left out, since the recorded result fails it here: %s", command, reason))
				continue
			}
			turned, flaky, err := t.turns(ctx, c, after)
			if err != nil {
				return Outcome{}, err
			}
			if len(failing) > 0 {
				o.Notes = append(o.Notes, "these tests fail on the recorded result here, and do not gate: "+words.List(failing, 3))
			}
			if len(flaky) > 0 {
				c.IgnoreTests = sortedSet(append(c.IgnoreTests, flaky...))
				o.Notes = append(o.Notes, "these tests are flaky here, and do not gate: "+words.List(flaky, 3))
			}
			o.Checks, o.Turned = append(o.Checks, c), o.Turned || turned
			break
		}
	}
	return o, nil
}

// turns reports whether a check is red on the starting files where after is green.
func (t Trial) turns(ctx context.Context, c fixtures.Check, after check.Result) (turned bool, flaky []string, err error) {
	first, err := t.run(ctx, c, nil)
	if err != nil {
		return false, nil, err
	}
	again := func() (second check.Result) {
		second, err = t.run(ctx, c, nil)
		return second
	}
	turned, flaky = check.TurnedTwice(first, again, after, c.IgnoreTests)
	return turned, flaky, err
}

// failingTests returns the top-level tests that fail, as ignore_tests names them.
func failingTests(r check.Result, ignored []string) (names []string) {
	for key, status := range r.Tests {
		if _, name, grouped := strings.Cut(key, "::"); status == check.Fail {
			if !grouped {
				name = key
			}
			if name, _, _ = strings.Cut(name, "/"); !slices.Contains(ignored, name) {
				names = append(names, name)
			}
		}
	}
	return sortedSet(names)
}

// run gives each run a clean tree, lest it use what the last one built.
func (t Trial) run(ctx context.Context, c fixtures.Check, files []byte) (check.Result, error) {
	bench, err := t.Lab.Acquire(ctx, t.Recipe)
	if err != nil {
		return check.Result{}, err
	}
	defer bench.Release()
	result, err := bench.Check(ctx, c, workspace.Subject{Files: files, Tests: t.Final, Trusted: true})
	if err != nil {
		return result, err
	}
	return result, t.Lab.CheckSpace()
}
