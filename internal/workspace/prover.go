package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/internal/git/patch"
)

// A Prover runs checks on a recording's own files, to learn what they can tell.
// It remembers each result, and after an error it runs no more.
//
// Each run gets a clean checkout, so that it cannot use what the last one built.
// In its methods, files and tests are diffs from the starting files: the check runs
// on the first, with its restored files taken from the second.
type Prover struct {
	Workspace *Workspace
	Recipe    Recipe
	// Err is a failed setup, a broken sandbox or a full disk.
	Err error

	results map[proverKey]check.Result
	// lacks says what the last checkout was without, which may explain a failure.
	lacks []string
}

type proverKey struct {
	check        string
	files, tests [sha256.Size]byte
	// attempt counts the runs of the same, from 0.
	attempt int
}

// Run returns a check's result.
func (p *Prover) Run(ctx context.Context, c fixtures.Check, files, tests []byte) check.Result {
	return p.run(ctx, c, files, tests, 0)
}

// RunAgain returns the result of a second run, which shows up a flaky test.
func (p *Prover) RunAgain(ctx context.Context, c fixtures.Check, files, tests []byte) check.Result {
	return p.run(ctx, c, files, tests, 1)
}

// attempts is how often a check is run on the recording, to see a test flake.
const attempts = 3

// Result runs a check on a recorded result, and says why it fails there, if it does.
// One flaky run must not cost a case, so a failure is tried again.
func (p *Prover) Result(ctx context.Context, c fixtures.Check, files []byte) (result check.Result, failure string) {
	for attempt := range attempts {
		result = p.run(ctx, c, files, files, attempt)
		if _, failure = check.Evaluate(check.Result{}, check.Result{}, result, c.IgnoreTests); failure == "" {
			// The run that passed stands for the recording from now on.
			first, this := keyOf(c, files, files, 0), keyOf(c, files, files, attempt)
			if p.Err == nil {
				p.results[first], p.results[this] = p.results[this], p.results[first]
			}
			return result, ""
		}
		if attempt > 0 && len(result.Failing()) == 0 {
			break
		}
	}
	return result, failure + p.Lacks()
}

// Lacks returns what the trees were without, as an addition to the reason of a failure, or "".
func (p *Prover) Lacks() string {
	if len(p.lacks) == 0 {
		return ""
	}
	return "; " + strings.Join(p.lacks, "; ")
}

// Flaky returns the tests that both pass and fail on a recorded result.
func (p *Prover) Flaky(ctx context.Context, c fixtures.Check, files []byte) []string {
	runs := []check.Result{p.Run(ctx, c, files, files)}
	for attempt := 1; attempt < attempts && runs[0].Tests != nil; attempt++ {
		runs = append(runs, p.run(ctx, c, files, files, attempt))
	}
	return check.Unsteady(runs...)
}

// Turns reports whether a check that gave after is red on earlier files, in two runs
// out of two. It also returns the tests that fail in just one of them.
func (p *Prover) Turns(ctx context.Context, c fixtures.Check, files, tests []byte, after check.Result) (turned bool, flaky []string) {
	again := func() check.Result { return p.RunAgain(ctx, c, files, tests) }
	return check.TurnedTwice(p.Run(ctx, c, files, tests), again, after, c.IgnoreTests)
}

func keyOf(c fixtures.Check, files, tests []byte, attempt int) proverKey {
	// Diffs that change no restored file all give the same tests.
	if paths, err := patch.Paths(tests); err == nil && !slices.ContainsFunc(paths, check.Restores(c.Run, c.Restore)) {
		tests = nil
	}
	return proverKey{fmt.Sprintf("%q %#v %q", c.Run, c.Restore, c.JUnit), sha256.Sum256(files), sha256.Sum256(tests), attempt}
}

func (p *Prover) run(ctx context.Context, c fixtures.Check, files, tests []byte, attempt int) check.Result {
	key := keyOf(c, files, tests, attempt)
	result, known := p.results[key]
	if known || p.Err != nil {
		return result
	}
	var checkout *Checkout
	if checkout, p.Err = p.Workspace.AcquireFor(ctx, p.Recipe, files, true); p.Err != nil {
		return result
	}
	defer checkout.Release()
	if p.lacks = slices.Clone(checkout.Lacks()); checkout.Stale != nil {
		p.lacks = append(p.lacks, "on these files, "+checkout.Stale.Brief())
	}
	// What failed at first may have met a neighbour, so it is tried alone.
	first := p.results[keyOf(c, files, tests, 0)]
	subject := Subject{Files: files, Tests: tests, Trusted: true, Alone: attempt > 0 && !first.Passed(nil) && (first.MayBeMachine() || p.Workspace.SharesPorts(p.Recipe.Settings))}
	if result, p.Err = checkout.Check(ctx, c, subject); p.Err == nil {
		p.Err = p.Workspace.CheckSpace()
	}
	if p.results == nil {
		p.results = map[proverKey]check.Result{}
	}
	p.results[key] = result
	return result
}
