package worktree

import (
	"context"
	"os"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"
)

// A pooledTree is one tree's place on disk, and the record of what a trial finds there.
type pooledTree struct {
	folder     string
	folderPerm uint32 // what the umask leaves of 0755

	origin *origin
	setup  string                   // the id of the setup that has succeeded here, or ""
	layout map[string]item          // the origin's, plus what setup did; replaced, never changed
	saved  map[plumbing.Hash][]byte // copies of some of setup's files
	stamps map[string]stamp         // of everything in layout that is on disk
	fenced int64
}

func newPooledTree(pool string) (*pooledTree, error) {
	folder, err := os.MkdirTemp(pool, "")
	if err != nil {
		return nil, err
	}
	s := &pooledTree{folder: folder}
	if err := os.Mkdir(s.treeDir(), 0o755); err != nil {
		return nil, err
	}
	st, err := stampAt(unix.AT_FDCWD, s.treeDir())
	s.folderPerm = st.perm()
	return s, err
}

// reset undoes the last trial. It keeps the work of setup if that is wanted
// again and can be mended; otherwise the tree holds just the origin afterwards.
func (s *pooledTree) reset(ctx context.Context, o *origin, setup string) error {
	previous := s.origin
	keep := previous != nil && previous.commit == o.commit && s.setup == setup
	s.origin = o
	err := withFiles(s.treeDir(), func(d *treeFiles) error {
		if keep {
			if err := s.sweep(d, s.layout); err != nil {
				return err
			}
			keep = s.mendable()
		}
		if !keep {
			s.setup, s.saved = "", nil
			if err := s.sweep(d, o.layout); err != nil {
				return err
			}
		}
		err := s.fill(ctx, d)
		if err == nil && s.setup != setup {
			err = s.age(d)
		}
		if err != nil {
			return err
		}
		return s.writeIndex(d)
	})
	// Without a setup, nothing in the state folder is worth keeping.
	if err == nil && s.setup == "" {
		err = emptyFolder(s.stateDir())
	}
	if err != nil {
		return err
	}
	return s.fence()
}

// sweep removes all that is not both untouched and part of layout, which
// becomes the tree's.
func (s *pooledTree) sweep(d *treeFiles, layout map[string]item) error {
	kept := make(map[string]stamp, len(layout))
	top, err := d.stamp(".")
	if err != nil {
		return err
	}
	s.wantPerm(d, ".", top.perm(), layout["."])
	err = d.walk(func(path string, st stamp) (bool, error) {
		switch want := layout[path]; {
		case st.folder() && want.folder():
			kept[path] = stamp{}
			s.wantPerm(d, path, st.perm(), want)
			return true, nil
		case !st.folder() && want == s.layout[path] && s.untouched(d, path, st):
			kept[path] = st
			return false, nil
		default:
			return false, d.remove(path)
		}
	})
	s.layout, s.stamps = layout, kept
	return err
}

// mendable reports whether all that is missing can be written again.
func (s *pooledTree) mendable() bool {
	if s.setup == "" {
		return true
	}
	for path, it := range s.layout {
		if _, present := s.stamps[path]; !present && !s.canWrite(it) {
			return false
		}
	}
	return true
}

func (s *pooledTree) canWrite(it item) bool {
	_, saved := s.saved[it.id]
	return !it.bySetup || it.folder() || saved
}

// wantPerm arranges for a folder to end up with the permissions of its item.
func (s *pooledTree) wantPerm(d *treeFiles, path string, now uint32, it item) {
	perm := s.folderPerm
	if it.bySetup {
		perm = it.perm
	}
	if delete(d.perms, path); perm != now || now&ownerAll != ownerAll {
		d.perms[path] = perm
	}
}
