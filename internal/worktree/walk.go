package worktree

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// A visitor sees one entry and says, of a folder, whether to enter it. It may
// remove the entry.
type visitor func(path string, st stamp) (enter bool, err error)

// walk visits the whole tree, a folder before its content.
func (d *disk) walk(visit visitor) error { return d.walkFolder(d.top, ".", "", visit) }

func (d *disk) walkFolder(parent int, name, prefix string, visit visitor) error {
	return eachName(parent, name, func(dir int, name string) error {
		path := prefix + name
		st, err := stampAt(dir, name)
		if errors.Is(err, unix.ENOENT) {
			return nil
		} else if err != nil {
			return pathError("stat", path, err)
		}
		if enter, err := visit(path, st); err != nil || !enter || !st.folder() {
			return err
		}
		if err := d.unlock(dir, name, path, st); err != nil {
			return pathError("chmod", path, err)
		}
		return d.walkFolder(dir, name, path+"/", visit)
	})
}

// eachName calls do for each entry of a folder.
func eachName(parent int, folder string, do func(dir int, name string) error) error {
	fd, err := unix.Openat(parent, folder, folderFlags, 0)
	if err != nil {
		return pathError("open", folder, err)
	}
	f := os.NewFile(uintptr(fd), folder)
	defer f.Close()
	names, err := f.Readdirnames(0)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := do(fd, name); err != nil {
			return err
		}
	}
	return nil
}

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
	if err := eachName(parent, name, removeAt); err != nil {
		return err
	}
	return unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
}

// emptyFolder leaves an empty folder at dir, whatever was there.
func emptyFolder(dir string) error {
	return withDisk(dir, func(d *disk) error {
		clear(d.perms)
		return eachName(d.top, ".", removeAt)
	})
}
