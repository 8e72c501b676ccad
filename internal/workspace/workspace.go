// Package workspace joins work trees, the sandbox and checks: it lends out a case's
// starting files, set up and fenced in, and runs checks on them.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"replaybench/internal/git"
	"replaybench/internal/sandbox"
	"replaybench/internal/sandbox/mode"
	"replaybench/internal/workspace/worktree"
	"replaybench/suites"
)

// Config is what holds for all the checkouts of a workspace.
type Config struct {
	// Jobs is the most checkouts on loan at once.
	Jobs int
	// Sandbox is auto, required, off, bubblewrap or landlock.
	Sandbox string
	// Repos are the roots of the repositories that recipes name.
	Repos []string
	// Private lists further folders that no command may read.
	Private []string
	// Readable lists paths that every command may read.
	Readable []string
}

// A Workspace lends out checkouts. It is safe for concurrent use.
type Workspace struct {
	// Sandbox fences in every command.
	Sandbox *sandbox.Sandbox

	// pool holds the trees that are set up, and bare those that are only read. They are
	// apart so that a reader never costs a tree its dependencies.
	pool, bare *worktree.Pool
	repos      map[string]*git.Repo
	// hidden holds, by commit, a function that finds its fixtures and runs.
	hidden sync.Map
	// installed holds the installations of each recipe.
	installed sync.Map
	// quiet is held for reading by each check and setup, and whole by a check that runs alone.
	quiet sync.RWMutex
	jobs  int
}

// Open prepares a workspace in the temporary folder. The caller must Close it.
func Open(ctx context.Context, config Config) (*Workspace, error) {
	w := &Workspace{repos: map[string]*git.Repo{}, jobs: config.Jobs}
	deny := slices.Clone(config.Private)
	for _, root := range config.Repos {
		if root == "" || w.repos[root] != nil {
			continue
		}
		repo, err := git.Open(root)
		if err != nil {
			return nil, err
		}
		w.repos[root], deny = repo, append(append(deny, root), repo.GitDirs()...)
	}
	root, err := scratchRoot()
	if err != nil {
		return nil, err
	}
	if w.pool, err = worktree.NewPool(root, config.Jobs); err != nil {
		return nil, err
	}
	if w.bare, err = worktree.NewPool(root, config.Jobs); err != nil {
		return nil, errors.Join(err, w.pool.Close())
	}
	w.Sandbox, err = sandbox.New(ctx, sandbox.Config{
		Mode: config.Sandbox, Deny: append(deny, root), Allow: config.Readable, Cache: filepath.Join(w.pool.Dir(), "cache"),
	})
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// scratchRoot returns a folder that only this user can enter. Its name is fixed,
// so that a run finds what a killed one left.
func scratchRoot() (string, error) {
	root, err := filepath.Abs(filepath.Join(os.TempDir(), fmt.Sprintf("replaybench-%d", os.Getuid())))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", fmt.Errorf("cannot make a folder for work trees: %w; set TMPDIR", err)
	}
	info, err := os.Lstat(root)
	if err != nil {
		return "", err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !info.IsDir() || ok && int(stat.Uid) != os.Getuid() {
		return "", fmt.Errorf("%s is not a folder of this user's; remove it or set TMPDIR", root)
	}
	return root, nil
}

// Close deletes the workspace's work trees and caches. Release the checkouts first.
func (w *Workspace) Close() error { return errors.Join(w.pool.Close(), w.bare.Close()) }

// SharesPorts reports whether checks that run at the same time can take each other's ports.
func (w *Workspace) SharesPorts(s suites.Settings) bool {
	return w.jobs > 1 && (s.Network || w.Sandbox.Level() != mode.Bubblewrap)
}

// ErrDiskFull says that a result cannot be trusted, for want of disk space.
var ErrDiskFull = errors.New("the disk that holds the work trees is full; free some space or set TMPDIR")

// CheckSpace returns ErrDiskFull if commands may have failed for that reason.
func (w *Workspace) CheckSpace() error {
	const least = 1 << 20
	var disk syscall.Statfs_t
	if syscall.Statfs(w.pool.Dir(), &disk) == nil && disk.Blocks > 0 && float64(disk.Bavail)*float64(disk.Bsize) < least {
		return ErrDiskFull
	}
	return nil
}
