package worktree

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// A pooledTree is one tree's place on disk, and the record of what a trial finds there.
type pooledTree struct {
	folder string
	origin *origin
	// image is what the tree was last made equal to, or nil for the bare starting files.
	image *image
	// wanted is the setup that the tree was last taken for.
	wanted imageKey
	contents
	state contents
}

// contents is what belongs in a folder, and what of that is there.
type contents struct {
	layout     map[string]item  // replaced, and never changed once a trial has it
	stamps     map[string]stamp // of everything in layout that is on disk
	fenced     int64
	folderPerm uint32 // what the umask leaves of 0755
}

func newPooledTree(folder string) (*pooledTree, error) {
	s := &pooledTree{folder: folder}
	if err := errors.Join(os.Mkdir(folder, 0o700), os.Mkdir(s.treeDir(), 0o755)); err != nil {
		return nil, err
	}
	st, err := stampAt(unix.AT_FDCWD, s.treeDir())
	s.folderPerm, s.state.folderPerm = st.perm(), st.perm()
	return s, err
}

// reset undoes the last trial, and makes the tree equal to an image, or with none to
// the starting files. forSetup says that a setup will run on those.
func (s *pooledTree) reset(ctx context.Context, o *origin, img *image, forSetup bool) error {
	layout, state := s.layout, s.state.layout
	var from *store
	switch {
	case img == nil:
		layout, state = o.layout, nil
	case img != s.image:
		layout, state, from = img.tree.layout(), img.state.layout(), img.store
	default:
		from = img.store
	}
	s.origin, s.image = o, img
	err := withFiles(s.treeDir(), func(d *treeFiles) error {
		if err := s.sweep(d, layout); err != nil {
			return err
		}
		if err := s.fillFromStore(ctx, d, from, s.folder); err != nil {
			return err
		}
		if err := s.fill(ctx, d); err != nil {
			return err
		}
		if forSetup {
			if err := s.age(d); err != nil {
				return err
			}
		}
		return s.writeIndex(d)
	})
	if err != nil {
		return err
	}
	err = withFiles(s.stateDir(), func(d *treeFiles) error {
		if err := s.state.sweep(d, state); err != nil {
			return err
		}
		return s.state.fillFromStore(ctx, d, from, s.folder)
	})
	switch {
	case err != nil:
		return err
	// Some files are known by their stamps alone, so all must lie before the fence.
	case img != nil || forSetup || len(o.elsewhere) > 0:
		return s.fenceAll(ctx)
	default:
		return s.fence()
	}
}

// sweep removes all that is not both untouched and part of layout, which
// becomes the folder's.
func (c *contents) sweep(d *treeFiles, layout map[string]item) error {
	kept := make(map[string]stamp, len(layout))
	top, err := d.stamp(".")
	if err != nil {
		return err
	}
	c.wantPerm(d, ".", top.perm(), layout["."])
	err = d.walk(func(path string, st stamp) (_ bool, err error) {
		switch want := layout[path]; {
		case st.folder() && want.folder():
			kept[path] = stamp{}
			c.wantPerm(d, path, st.perm(), want)
			return true, nil
		case st.folder() || want.mode == 0 || want.undated() != c.layout[path].undated() || !c.untouched(d, path, st):
			return false, d.remove(path)
		case want.mtime != 0 && want.mtime != st.mtime:
			st, err = d.setTimes(path, want.mtime)
		}
		kept[path] = st
		return false, err
	})
	c.layout, c.stamps = layout, kept
	return err
}

// wantPerm arranges for a folder to end up with the permissions of its item.
func (c *contents) wantPerm(d *treeFiles, path string, now uint32, it item) {
	perm := c.folderPerm
	if it.bySetup {
		perm = it.perm
	}
	if delete(d.perms, path); perm != now || now&ownerAll != ownerAll {
		d.perms[path] = perm
	}
}
