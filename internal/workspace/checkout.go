package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/internal/sandbox"
	"replaybench/internal/text/clip"
	"replaybench/internal/workspace/checkrun"
	"replaybench/internal/workspace/worktree"
	"replaybench/suites"
)

// A Recipe says what a checkout starts with.
type Recipe struct {
	// Repo is one of Config.Repos, or empty if Base is.
	Repo, Base string
	// Start leads from Base to the starting files.
	Start    []byte
	Settings suites.Settings
	// Overlay is laid over the files after setup, and is in no diff.
	Overlay map[string]string
}

// A Checkout is a work tree on loan, set up. The caller must Release it.
type Checkout struct {
	*worktree.Tree
	sandbox  *sandbox.Sandbox
	settings suites.Settings
}

// Acquire returns a checkout, and waits for one if all are on loan.
func (w *Workspace) Acquire(ctx context.Context, r Recipe) (*Checkout, error) {
	hide, err := w.toHide(r)
	if err != nil {
		return nil, err
	}
	b := &Checkout{sandbox: w.Sandbox, settings: r.Settings}
	var setup worktree.Setup
	if len(r.Settings.Setup)+len(r.Overlay) > 0 {
		setup.Key = fmt.Sprintf("%q %q %q", r.Settings.Setup, r.Settings.Env, r.Overlay)
		setup.Run = func(ctx context.Context, t *worktree.Tree) error {
			b.Tree = t
			if err := b.setUp(ctx); err != nil {
				return err
			}
			return b.Lay(r.Overlay)
		}
	}
	if b.Tree, err = w.pool.Acquire(ctx, worktree.Start{Repo: w.repos[r.Repo], Base: r.Base, Diff: r.Start, Hide: hide}, setup); err != nil {
		return nil, err
	}
	return b, nil
}

func (b *Checkout) scope() sandbox.Scope {
	return sandbox.Scope{Work: b.Dir(), State: b.StateDir(), Env: Environ(b.settings.Env), Network: b.settings.Network}
}

// Environ returns variables as NAME=value entries, in order.
func Environ(variables map[string]string) (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		entries = append(entries, name+"="+variables[name])
	}
	return entries
}

// Box returns a new box for an agent. The caller must Close it.
func (b *Checkout) Box() *sandbox.Box { return b.sandbox.Open(b.scope()) }

func (b *Checkout) setUp(ctx context.Context) (err error) {
	limit := time.Duration(b.settings.Limits.SetupTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took over %s; raise limits.setup_timeout", limit))
	defer cancel()
	scope := b.scope()
	scope.Setup = true
	box := b.sandbox.Open(scope)
	defer func() { err = errors.Join(err, box.Close()) }()
	for _, command := range b.settings.Setup {
		output := clip.NewBuffer(16 << 10)
		switch code, err := box.Run(ctx, sandbox.Command{Args: sandbox.Shell(command), Stdout: output, Stderr: output}); {
		case err != nil && ctx.Err() != nil:
			return fmt.Errorf("setup %q: %w", command, context.Cause(ctx))
		case err != nil:
			return fmt.Errorf("setup %q: %w", command, err)
		case code != 0:
			return fmt.Errorf("setup %q exits %d: %s", command, code, check.ErrorLine(output.String()))
		}
	}
	return nil
}

// Lay writes files over the tree: content, by path.
func (b *Checkout) Lay(overlay map[string]string) error {
	root, err := os.OpenRoot(b.Dir())
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range slices.Sorted(maps.Keys(overlay)) {
		// Removing it first replaces a link, and leaves the link's target alone.
		err := errors.Join(root.RemoveAll(name), root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, []byte(overlay[name]), 0o644))
		if err != nil {
			return fmt.Errorf("cannot lay %s over the work tree: %w", name, err)
		}
	}
	return nil
}

// A Subject is the files that a check runs on. Both diffs lead from the
// starting files.
type Subject struct {
	Files []byte
	// Tests is the tree that the check's restore files are taken from.
	Tests []byte
	// Trusted says that no model wrote Files, so its builds may warm the cache.
	Trusted bool
}

// Check runs a check in a box of its own, so that nothing but the files carries
// over from an agent or from another check.
func (b *Checkout) Check(ctx context.Context, c fixtures.Check, s Subject) (result check.Result, err error) {
	if err := b.Set(s.Files); err != nil {
		return result, err
	}
	if err := b.Restore(s.Tests, check.Restores(c.Run, c.Restore)); err != nil {
		return result, err
	}
	scope := b.scope()
	scope.Trusted = s.Trusted
	box := b.sandbox.Open(scope)
	result, err = checkrun.Run(ctx, box, checkrun.Spec{Command: c.Run, JUnit: c.JUnit, Timeout: time.Duration(b.settings.Limits.CheckTimeout)})
	return result, errors.Join(err, box.Close())
}
