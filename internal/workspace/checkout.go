package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/internal/git/patch"
	"replaybench/internal/sandbox"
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
	// Stale is why setup could not run again for the files that it holds, if it had to.
	Stale *SetupError

	sandbox  *sandbox.Sandbox
	settings suites.Settings
	quiet    *sync.RWMutex
}

func (w *Workspace) newCheckout(r Recipe) *Checkout {
	return &Checkout{sandbox: w.Sandbox, settings: r.Settings, quiet: &w.quiet}
}

func (w *Workspace) startOf(r Recipe) (worktree.Start, error) {
	hide, err := w.toHide(r)
	fetchesSubmodules := slices.ContainsFunc(r.Settings.Setup, func(command string) bool { return strings.Contains(command, "submodule") })
	return worktree.Start{Repo: w.repos[r.Repo], Base: r.Base, Diff: r.Start, Hide: hide, BareSubmodules: fetchesSubmodules}, err
}

// acquire returns a checkout of files with an installation's setup, and waits for one if all are on loan.
func (w *Workspace) acquire(ctx context.Context, r Recipe, in *installation, files []byte) (*Checkout, error) {
	start, err := w.startOf(r)
	if err != nil {
		return nil, err
	}
	b := w.newCheckout(r)
	setup := b.setupOf(in, r.setupKey())
	if len(r.Overlay) > 0 {
		setup = worktree.Setup{Key: fmt.Sprintf("%q", r.Overlay), After: new(setup), Run: func(_ context.Context, t *worktree.Tree) error {
			b.Tree = t
			return b.Lay(r.Overlay)
		}}
	}
	if b.Tree, err = w.pool.Acquire(ctx, start, setup); err != nil {
		return nil, err
	}
	if len(files) > 0 {
		if err := b.Set(files); err != nil {
			b.Release()
			return nil, err
		}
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
	// Alone has the check wait until no other check or setup runs, and them until it ends.
	Alone bool
}

// Check runs a check in a box of its own, so that nothing but the files carries
// over from an agent or from another check.
func (b *Checkout) Check(ctx context.Context, c fixtures.Check, s Subject) (result check.Result, err error) {
	if err := b.Set(s.Files); err != nil {
		return result, err
	}
	restores, spared := check.Restores(c.Run, c.Restore), map[string]bool{}
	if c.Restore == nil {
		spared = helpersIn(s.Files, s.Tests)
	}
	if err := b.Restore(s.Tests, func(path string) bool { return restores(path) && !spared[path] }); err != nil {
		return result, err
	}
	turn := b.quiet.RLocker()
	if s.Alone {
		turn = b.quiet
	}
	turn.Lock()
	defer turn.Unlock()
	scope := b.scope()
	scope.Trusted = s.Trusted
	box := b.sandbox.Open(scope)
	result, err = checkrun.Run(ctx, box, checkrun.Spec{Command: c.Run, JUnit: c.JUnit, Timeout: time.Duration(b.settings.Limits.CheckTimeout)})
	return result, errors.Join(err, box.Close())
}

// helpersIn returns the files that a diff adds to a folder with a name such as "test",
// and that its other code names. Those are part of the work, and no tests to be deleted.
// Any that the recorded diff has too are the recording's to give.
func helpersIn(diff, recorded []byte) map[string]bool {
	entries, _ := patch.Entries(diff) // Set has applied both.
	theirs, _ := patch.Paths(recorded)
	helpers := map[string]bool{}
	var code strings.Builder
	for _, e := range entries {
		if e.IsNew && check.InTestFolderOnly(e.NewName) && !slices.Contains(theirs, e.NewName) {
			helpers[e.NewName] = true
		} else if !check.IsTestFile(e.NewName) && !check.IsHarness(e.NewName) && path.Ext(e.NewName) != ".md" {
			for _, hunk := range e.TextFragments {
				code.WriteString(hunk.String())
			}
		}
	}
	maps.DeleteFunc(helpers, func(name string, _ bool) bool {
		folder, stem := path.Base(path.Dir(name)), strings.TrimSuffix(path.Base(name), path.Ext(name))
		return !slices.ContainsFunc([]string{folder + "/" + stem, folder + "." + stem, folder + " import " + stem}, func(use string) bool {
			return strings.Contains(code.String(), use)
		})
	})
	return helpers
}
