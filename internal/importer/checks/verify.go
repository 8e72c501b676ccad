package checks

import (
	"context"
	"fmt"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/internal/text/words"
	"replaybench/internal/workspace"
)

// A Verifier tries checks on one case's starting files and on its result. Its
// results mean nothing once the prover has an error.
type Verifier struct {
	*workspace.Prover
	// Final leads from the starting files to the result.
	Final      []byte
	Exemptions Exemptions
}

// An Outcome is what came of trying checks.
type Outcome struct {
	Checks []fixtures.Check
	// Turned says that one of them goes from red to green.
	Turned bool
	Notes  []string
}

// Given tries checks that the user chose, and keeps them whatever comes of it.
func (v Verifier) Given(ctx context.Context, given []fixtures.Check) Outcome {
	o := Outcome{Checks: given}
	for _, c := range given {
		if after, failure := v.Result(ctx, c, v.Final); failure != "" {
			o.Notes = append(o.Notes, fmt.Sprintf("the recorded result fails %q (%s), so no run can use the case until that is mended", c.Run, failure))
		} else if turned, _ := v.Turns(ctx, c, nil, v.Final, after); turned {
			o.Turned = true
		}
	}
	return o
}

// Mined keeps, of each choice, the first command that the result passes.
func (v Verifier) Mined(ctx context.Context, choices []Choice) (o Outcome) {
	const mostTries = 3
	for _, choice := range choices {
		for _, command := range choice[:min(len(choice), mostTries)] {
			c := v.Exemptions.Apply(command)
			after := v.Run(ctx, c, v.Final, v.Final)
			failing := slices.DeleteFunc(after.Failing(), func(name string) bool { return slices.Contains(c.IgnoreTests, name) })
			c.IgnoreTests = sortedSet(append(c.IgnoreTests, failing...))
			if ok, reason := check.Evaluate(check.Result{}, check.Result{}, after, c.IgnoreTests); !ok || len(failing) > 0 && 2*len(failing) >= len(after.Tests) {
				if ok {
					reason = failing[0] + " fails"
				}
				o.Notes = append(o.Notes, fmt.Sprintf("%q is left out, since the recorded result fails it here: %s%s", command, reason, v.Lacks()))
				continue
			}
			turned, flaky := v.Turns(ctx, c, nil, v.Final, after)
			// The tests that are to tell good work from none must be steady on the recording too.
			if turned {
				flaky = append(flaky, v.Flaky(ctx, c, v.Final)...)
				steady := c
				steady.IgnoreTests = slices.Concat(c.IgnoreTests, flaky)
				turned, _ = v.Turns(ctx, steady, nil, v.Final, after)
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
	return o
}
