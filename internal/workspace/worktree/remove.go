package worktree

import (
	"errors"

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
