package trial

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"replaybench/internal/check"
	"replaybench/internal/git/patch"
	"replaybench/internal/workspace"
)

// An UnfitError says that a case's recorded result fails its own check on this
// machine. No model can be blamed for that case, and trying again is no use.
type UnfitError struct {
	Check  check.Result
	reason string
}

func (e *UnfitError) Error() string {
	return fmt.Sprintf("the recorded result fails %q on this machine: %s; mend the check or the suite's setup", e.Check.Command, e.reason)
}

// probeKey names a run of one check on the recording's files.
type probeKey struct {
	check        int
	files, tests [sha256.Size]byte
	// again marks a second run of the same.
	again bool
}

// prepare runs the checks on the recording, once, to learn what they demand
// and which turns they vouch for.
func (c *Case) prepare(ctx context.Context, l *workspace.Lab) ([]leg, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.legs != nil || c.unfit != nil {
		return c.legs, c.unfit
	}
	p := prober{Case: c, lab: l}
	// The result comes first: if that fails, the rest is not worth running.
	if last := len(c.turns); c.after(last).Known() {
		// One flaky run must not cost the case.
		if p.unfitAt(ctx, last) != nil {
			clear(c.probes)
			if c.unfit = p.unfitAt(ctx, last); c.unfit != nil {
				return nil, c.unfit
			}
		}
	}
	legs := c.cut()
	for i := range legs {
		p.fill(ctx, &legs[i])
	}
	if !p.failsWhenIdle(ctx, legs) && p.err == nil {
		c.unfit = ErrUngraded
	}
	if err := cmp.Or(p.err, c.unfit); err != nil {
		return nil, err
	}
	c.legs, c.probes = legs, nil
	return legs, nil
}

// A prober runs checks on the recording's files. After an error it runs no more.
type prober struct {
	*Case
	lab *workspace.Lab
	err error
}

// unfitAt returns an *UnfitError if a check fails on the files after a turn.
func (p *prober) unfitAt(ctx context.Context, turn int) error {
	for i, result := range p.all(ctx, turn, turn) {
		if ok, reason := check.Judge(check.Result{}, check.Result{}, result, p.checks[i].IgnoreTests); p.err == nil && !ok {
			return &UnfitError{result, reason}
		}
	}
	return nil
}

func (p *prober) fill(ctx context.Context, l *leg) {
	if !p.after(l.last).Known() {
		l.before = p.all(ctx, l.first-1, l.first-1)
		red := false
		for i, before := range l.before {
			red = red || !before.Passed(p.checks[i].IgnoreTests)
		}
		for turn := l.first; turn <= l.last && red; turn++ {
			l.vouched = append(l.vouched, turn)
		}
		return
	}
	l.before, l.want = p.all(ctx, l.first-1, l.last), p.all(ctx, l.last, l.last)
	for _, span := range p.spans() {
		if span.first < l.first || span.last > l.last || !p.vouches(ctx, span, l) {
			continue
		}
		for turn := span.first; turn <= span.last; turn++ {
			l.vouched = append(l.vouched, turn)
		}
	}
}

// vouches reports whether a span of the leg turns a check from red to green.
func (p *prober) vouches(ctx context.Context, span leg, l *leg) bool {
	if bytes.Equal(p.after(span.first-1).Diff, p.after(span.last).Diff) {
		return false
	}
	// The leg's tests may not compile until a later turn, so the span's own tests
	// are asked too, as far as the leg still has them.
	for _, tests := range []int{l.last, span.last} {
		for i, c := range p.checks {
			before, after := p.run(ctx, i, span.first-1, tests, false), keptIn(p.run(ctx, i, span.last, tests, false), l.want[i])
			// A flaky test must not vouch, since that turns likeness off.
			again := func() check.Result { return p.run(ctx, i, span.first-1, tests, true) }
			if turned, _ := check.TurnedTwice(before, again, after, c.IgnoreTests); turned {
				return true
			}
		}
	}
	return false
}

// keptIn returns a result without the tests that do not pass in want.
func keptIn(r, want check.Result) check.Result {
	if r.Tests == nil {
		return r
	}
	kept := map[string]check.Status{}
	for name, status := range r.Tests {
		if status != check.Pass || want.Tests[name] == check.Pass {
			kept[name] = status
		}
	}
	r.Tests = kept
	return r
}

func (p *prober) all(ctx context.Context, files, tests int) []check.Result {
	results := make([]check.Result, len(p.checks))
	for i := range results {
		results[i] = p.run(ctx, i, files, tests, false)
	}
	return results
}

// run runs a check on the files after one turn, with the tests after another.
func (p *prober) run(ctx context.Context, i, files, tests int, again bool) check.Result {
	subject := workspace.Subject{Files: p.after(files).Diff, Tests: p.after(tests).Diff, Trusted: true}
	restores := check.Restores(check.RestoreFor(p.checks[i].Run, p.checks[i].Restore))
	if paths, err := patch.Paths(subject.Tests); err == nil && !slices.ContainsFunc(paths, restores) {
		subject.Tests = nil
	}
	key := probeKey{i, sha256.Sum256(subject.Files), sha256.Sum256(subject.Tests), again}
	result, known := p.probes[key]
	if known || p.err != nil {
		return result
	}
	// Each run gets a clean tree, lest it use what the last one built.
	var bench *workspace.Bench
	if bench, p.err = p.lab.Acquire(ctx, p.recipe(nil)); p.err != nil {
		return result
	}
	defer bench.Release()
	if result, p.err = bench.Check(ctx, p.checks[i], subject); p.err == nil {
		p.err = p.lab.CheckSpace()
	}
	if p.err == nil {
		p.probes[key] = result
	}
	return result
}
