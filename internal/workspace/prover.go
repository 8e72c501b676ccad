package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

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
}

type proverKey struct {
	check        string
	files, tests [sha256.Size]byte
	// again marks a second run of the same.
	again bool
}

// Run returns a check's result.
func (p *Prover) Run(ctx context.Context, c fixtures.Check, files, tests []byte) check.Result {
	return p.run(ctx, c, files, tests, false)
}

// RunAgain returns the result of a second run, which shows up a flaky test.
func (p *Prover) RunAgain(ctx context.Context, c fixtures.Check, files, tests []byte) check.Result {
	return p.run(ctx, c, files, tests, true)
}

// Result runs a check on a recorded result, and says why it fails there, if it does.
// One flaky run must not cost a case, so a failure is tried once more.
func (p *Prover) Result(ctx context.Context, c fixtures.Check, files []byte) (result check.Result, failure string) {
	for range 2 {
		result = p.Run(ctx, c, files, files)
		if _, failure = check.Evaluate(check.Result{}, check.Result{}, result, c.IgnoreTests); failure == "" {
			break
		}
		clear(p.results)
	}
	return result, failure
}

// Turns reports whether a check that gave after is red on earlier files, in two runs
// out of two. It also returns the tests that fail in just one of them.
func (p *Prover) Turns(ctx context.Context, c fixtures.Check, files, tests []byte, after check.Result) (turned bool, flaky []string) {
	again := func() check.Result { return p.RunAgain(ctx, c, files, tests) }
	return check.TurnedTwice(p.Run(ctx, c, files, tests), again, after, c.IgnoreTests)
}

func (p *Prover) run(ctx context.Context, c fixtures.Check, files, tests []byte, again bool) check.Result {
	// Diffs that change no restored file all give the same tests.
	if paths, err := patch.Paths(tests); err == nil && !slices.ContainsFunc(paths, check.Restores(c.Run, c.Restore)) {
		tests = nil
	}
	key := proverKey{fmt.Sprintf("%q %#v %q", c.Run, c.Restore, c.JUnit), sha256.Sum256(files), sha256.Sum256(tests), again}
	result, known := p.results[key]
	if known || p.Err != nil {
		return result
	}
	var checkout *Checkout
	if checkout, p.Err = p.Workspace.Acquire(ctx, p.Recipe); p.Err != nil {
		return result
	}
	defer checkout.Release()
	if result, p.Err = checkout.Check(ctx, c, Subject{Files: files, Tests: tests, Trusted: true}); p.Err == nil {
		p.Err = p.Workspace.CheckSpace()
	}
	if p.results == nil {
		p.results = map[proverKey]check.Result{}
	}
	p.results[key] = result
	return result
}
