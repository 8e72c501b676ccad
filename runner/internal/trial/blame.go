package trial

import (
	"context"
	"fmt"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/internal/git/patch"
	"replaybench/internal/redact"
	"replaybench/internal/workspace"
	"replaybench/runner/internal/grade"
)

// A Failure is a check that a trial failed after a stretch of turns.
type Failure struct {
	Stretch
	// Check is its index among the case's checks, and Reason is why it failed.
	Check  int
	Reason string
	// Ran is nil if the trial did not store each test's result.
	Ran *grade.Check
	// Diff holds the trial's files, and Overlay what was laid over them.
	Diff    []byte
	Overlay map[string]string
	// Masked says that Diff is a run's stored copy.
	Masked bool
}

// Blame tells a failure that lies only in what the recording added to the tests from
// one that the trial caused. For the first kind it returns those tests, or their files
// if the results name none. For the second it returns the reason.
func (c *Case) Blame(ctx context.Context, w *workspace.Workspace, f Failure) (recordings []string, broke string, err error) {
	each, start, end := c.checks[f.Check], c.after(f.First-1).Diff, c.after(f.Last)
	if !end.Known() {
		return nil, f.Reason, nil
	}
	_, recorded, err := w.Between(c.recipe(nil), start, end.Diff)
	restored := check.Restores(each.Run, each.Restore)
	recorded = slices.DeleteFunc(recorded, func(c patch.Change) bool { return !restored(c.Path) })
	if err != nil || len(recorded) == 0 {
		return nil, f.Reason, err
	}
	// A stored trial may be judged on a machine where not even the recording passes.
	if _, err := c.prepare(ctx, w); err != nil {
		return nil, "", err
	}
	_, changes, err := w.Between(c.recipe(nil), nil, f.Diff)
	if err != nil {
		return nil, "", err
	}
	f.Diff = patch.Format(changes)
	if f.Ran != nil && f.Ran.Harness != nil {
		if f.Diff, err = w.Mix(c.recipe(nil), f.Diff, end.Diff, func(path string) bool { return slices.Contains(f.Ran.Harness, path) }); err != nil {
			return nil, "", err
		}
	}
	failed, err := c.gather(ctx, w, each, f)
	if err != nil {
		return nil, "", fmt.Errorf("check %q: %w", each.Run, err)
	}
	failed.Unchanged = func(name string) bool {
		return !slices.ContainsFunc(recorded, func(c patch.Change) bool { return sourceIn(c.Old, name) != sourceIn(c.New, name) })
	}
	recordings, broke = failed.Blame()
	if broke != "" && f.Masked && redact.Masked(string(f.Diff)) {
		return nil, "", fmt.Errorf("check %q fails on the stored files (%s), which may be because a secret in them is masked; replay the case to grade it", each.Run, broke)
	} else if len(recordings) > 0 || broke != "" {
		return recordings, broke, nil
	}
	for _, change := range recorded {
		recordings = append(recordings, change.Path)
	}
	return recordings, "", nil
}

func sourceIn(file *patch.File, test string) string {
	if file == nil {
		return ""
	}
	return check.Source(file.Data, test)
}

// gather makes the runs of a check that blaming needs.
func (c *Case) gather(ctx context.Context, w *workspace.Workspace, each fixtures.Check, f Failure) (*check.Failed, error) {
	start, end := c.after(f.First-1).Diff, c.after(f.Last).Diff
	failed := &check.Failed{Ignore: each.IgnoreTests}
	if f.Ran != nil {
		failed.Ignore = f.Ran.Ignore
	}

	c.mu.Lock()
	p := c.soundProver(w)
	failed.OldWant = p.Run(ctx, each, end, start)
	if f.Ran == nil {
		failed.Before, failed.Want = p.Run(ctx, each, start, end), p.Run(ctx, each, end, end)
	}
	err := p.Err
	c.mu.Unlock()

	run := func(tests []byte) (result check.Result) {
		var checkout *workspace.Checkout
		if err == nil {
			checkout, err = w.AcquireFor(ctx, c.recipe(f.Overlay), f.Diff, false)
		}
		if err == nil {
			defer checkout.Release()
			result, err = checkout.Check(ctx, each, workspace.Subject{Files: f.Diff, Tests: tests})
		}
		return result
	}
	if f.Ran == nil {
		failed.Got = run(end)
	} else {
		failed.Before, failed.Want, failed.Got = f.Ran.Before, f.Ran.Want, f.Ran.Got
	}
	failed.OldGot = run(start)
	if failed.NeedsOwn() {
		failed.Own = run(f.Diff)
	}
	if err != nil {
		return nil, err
	}
	return failed, w.CheckSpace()
}
