package worktree

import (
	"errors"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// removeAll is os.RemoveAll, but read-only folders do not stop it.
func removeAll(path string) error { return pathError("remove", path, removeAt(unix.AT_FDCWD, path)) }

func removeAt(parent int, name string) error {
	err := unix.Unlinkat(parent, name, 0)
	if err == nil || errors.Is(err, unix.ENOENT) {
		return nil
	}
	st, statErr := stampAt(parent, name)
	if statErr != nil || !st.folder() {
		return err
	}
	if st.perm()&ownerAll != ownerAll {
		_ = unix.Fchmodat(parent, name, ownerAll, 0) // if this fails, so does what follows
	}
	if err := removeEntries(parent, name); err != nil {
		return err
	}
	return unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
}

// emptyFolder leaves an empty folder at dir, whatever was there.
func emptyFolder(dir string) error {
	return withDisk(dir, func(d *disk) error {
		clear(d.perms)
		return removeEntries(d.top, ".")
	})
}

// removeEach removes a folder's entries side by side, since freeing blocks waits
// on the disk, and then the folder.
func removeEach(path string) error {
	const atOnce = 32
	// Whatever fails here fails again below, and is reported there.
	_ = withNames(unix.AT_FDCWD, path, func(dir int, names []string) error {
		var removals errgroup.Group
		removals.SetLimit(atOnce)
		for _, name := range names {
			removals.Go(func() error { return removeAt(dir, name) })
		}
		return removals.Wait()
	})
	return removeAll(path)
}

// removeEntries empties a folder.
func removeEntries(parent int, folder string) error {
	return withNames(parent, folder, func(dir int, names []string) error {
		for _, name := range names {
			if err := removeAt(dir, name); err != nil {
				return err
			}
		}
		return nil
	})
}
