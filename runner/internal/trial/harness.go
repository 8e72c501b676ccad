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
	withTheirs := c.subject
	for _, change := range changes {
		if check.IsHarness(change.Path) && !restored(change.Path) {
			withTheirs.Harness = append(withTheirs.Harness, change.Path)
		}
	}
	if withTheirs.Harness == nil {
		return nil
	}
	honest, err := c.run(ctx, withTheirs)
	if err != nil || c.passes(honest) {
		return err
	}
	owed, err := c.owedToHarness(ctx, changes, withTheirs.Harness)
	if err == nil && owed {
		honest.Output = "[This ran without the trial's changes to " + strings.Join(withTheirs.Harness, ", ") + ", which make it pass by themselves.]\n" + honest.Output
		c.Got, c.Harness = honest, withTheirs.Harness
	}
	return err
}

// owedToHarness reports whether a trial's changes to these files do its passing for it: it
// leaves alone all the code that the recording mends, or those changes pass with no other.
func (c *checking) owedToHarness(ctx context.Context, changes []patch.Change, harness []string) (bool, error) {
	start := c.after(c.segment.first - 1).Diff
	_, recorded, err := c.Workspace.Between(c.recipe(nil), start, c.subject.Tests)
	if err != nil {
		return false, err
	}
	isOldCode := func(change patch.Change) bool {
		return change.Old != nil && !check.IsHarness(change.Path) && !check.IsTestFile(change.Path) && !strings.HasSuffix(change.Path, ".md")
	}
	if slices.ContainsFunc(recorded, isOldCode) && !slices.ContainsFunc(changes, isOldCode) {
		return true, nil
	}
	// With no recorded result, a task may be to mend just that file.
	if !c.after(c.segment.last).Known() && len(changes) == len(harness) && c.Got.Tests != nil {
		return false, nil
	}
	alone, err := c.Workspace.Mix(c.recipe(nil), start, c.subject.Files, func(path string) bool { return slices.Contains(harness, path) })
	if err != nil {
		return false, err
	}
	got, err := c.run(ctx, workspace.Subject{Files: alone, Tests: c.subject.Tests})
	if _, uninstallable := errors.AsType[*workspace.InstallError](err); uninstallable {
		return false, nil
	}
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
