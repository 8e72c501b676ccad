package worktree

import (
	"path/filepath"
	"sync/atomic"
)

// A Tree is a work tree on loan. Its methods must not run concurrently, and
// they describe the files only as far as no process is changing them.
type Tree struct {
	pool       *Pool
	pooledTree *pooledTree
	placed     map[string]item // what Set and Restore took from a diff; zero where deleted
	released   atomic.Bool
}

// Dir returns the work tree's folder.
func (t *Tree) Dir() string { return t.pooledTree.treeDir() }

// StateDir returns a folder beside the tree, which is empty before Setup.Run runs.
// Each trial finds it as that left it.
func (t *Tree) StateDir() string { return t.pooledTree.stateDir() }

// Release returns the tree to the pool. Further calls do nothing.
func (t *Tree) Release() {
	if t.released.CompareAndSwap(false, true) {
		t.pool.giveBack(t.pooledTree)
	}
}

func (s *pooledTree) treeDir() string  { return filepath.Join(s.folder, "tree") }
func (s *pooledTree) stateDir() string { return filepath.Join(s.folder, "state") }
