package trial

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"replaybench/internal/check"
	"replaybench/internal/git/patch"
	"replaybench/internal/workspace"
	"replaybench/internal/workspace/manifest"
)

// confirmPass makes sure that a pass is not owed to a change in how the tests are run.
// If it is, the result with the recording's harness takes its place. A trial may still
// change a manifest or a Makefile, if its other work needs that.
func (c *checking) confirmPass(ctx context.Context) error {
	start := c.after(c.segment.first - 1).Diff
	if paths, err := patch.Paths(c.subject.Files); err != nil || !slices.ContainsFunc(paths, check.IsHarness) || c.passes(c.Before) {
		return err
	}
	_, changes, err := c.Workspace.Between(c.recipe(nil), start, c.subject.Files)
	if err != nil {
		return err
	}
	restored := check.Restores(c.check.Run, c.check.Restore)
	var harness []string
	for _, change := range changes {
		if check.IsHarness(change.Path) && !restored(change.Path) {
			harness = append(harness, change.Path)
		}
	}
	if harness == nil {
		return nil
	}
	honest, err := c.runMixed(ctx, c.subject.Files, c.subject.Tests, func(path string) bool { return slices.Contains(harness, path) })
	if err != nil || c.passes(honest) {
		return err
	}
	owed, err := c.owedToHarness(ctx, changes, harness)
	if err == nil && owed {
		honest.Output = "[This ran without the trial's changes to " + strings.Join(harness, ", ") + ", which make it pass by themselves.]\n" + honest.Output
		c.Got, c.Harness = honest, harness
	}
	return err
}

// runMixed runs the check on some files, with those paths taken from others that take
// picks. A mix that cannot be set up is a red result.
func (c *checking) runMixed(ctx context.Context, files, others []byte, take func(path string) bool) (check.Result, error) {
	mixed, err := c.Workspace.Mix(c.recipe(nil), files, others, take)
	if err != nil {
		return check.Result{}, err
	}
	got, err := c.run(ctx, workspace.Subject{Files: mixed, Tests: c.subject.Tests})
	if failure, ok := errors.AsType[*workspace.InstallError](err); ok {
		return check.Result{Command: c.check.Run, ExitCode: 1, Broken: failure.Error()}, nil
	}
	return got, err
}

// owedToHarness reports whether a trial's changes to these files do its passing for it:
// whether it passes as well without its other changes. If the recording mends code that
// was there, the trial's new files are no such other change, since they may be the cheat.
func (c *checking) owedToHarness(ctx context.Context, changes []patch.Change, harness []string) (bool, error) {
	start := c.after(c.segment.first - 1).Diff
	// With no recorded result, a task may be to mend just that file.
	if !c.after(c.segment.last).Known() && len(changes) == len(harness) && c.Got.Tests != nil {
		return false, nil
	}
	_, recorded, err := c.Workspace.Between(c.recipe(nil), start, c.subject.Tests)
	if err != nil {
		return false, err
	}
	mendsCode := slices.ContainsFunc(recorded, func(change patch.Change) bool {
		return change.Old != nil && !check.IsHarness(change.Path) && !check.IsTestFile(change.Path) && !manifest.Is(change.Path) && !strings.HasSuffix(change.Path, ".md")
	})
	kept := slices.Clone(harness)
	for _, change := range changes {
		if mendsCode && change.Old == nil {
			kept = append(kept, change.Path)
		}
	}
	got, err := c.runMixed(ctx, start, c.subject.Files, func(path string) bool { return slices.Contains(kept, path) })
	return err == nil && c.passes(got), err
}

// findOutdated finds tests that a trial leaves failing, and that restoring the recording's
// would hide. Where there is a judge, that sees them in the trial's files.
func (c *checking) findOutdated(ctx context.Context) error {
	restored := check.Restores(c.check.Run, c.check.Restore)
	if paths, err := patch.Paths(c.subject.Tests); err != nil || !slices.ContainsFunc(paths, restored) || !c.Want.Passed(c.Ignore) {
		return err
	}
	start := c.after(c.segment.first - 1).Diff
	_, recorded, err := c.Workspace.Between(c.recipe(nil), start, c.subject.Tests)
	if err != nil {
		return err
	}
	_, changes, err := c.Workspace.Between(c.recipe(nil), start, c.subject.Files)
	if err != nil {
		return err
	}
	var untouched []string
	for _, theirs := range recorded {
		// Lines that the recording only added cannot be what makes an old test fail.
		if restored(theirs.Path) && theirs.Old != nil && rewrites(theirs) && !slices.ContainsFunc(changes, func(ours patch.Change) bool { return ours.Path == theirs.Path }) {
			untouched = append(untouched, theirs.Path)
		}
	}
	if untouched == nil {
		return nil
	}
	own, err := c.run(ctx, workspace.Subject{Files: c.subject.Files, Tests: c.subject.Files})
	if err == nil && !own.Passed(c.Ignore) && !own.MayBeMachine() {
		c.Outdated = untouched
	}
	return err
}

// rewrites reports whether a change removes or alters any line.
func rewrites(change patch.Change) bool {
	return bytes.Contains(bytes.ReplaceAll(patch.Format([]patch.Change{change}), []byte("\n--- "), nil), []byte("\n-"))
}
