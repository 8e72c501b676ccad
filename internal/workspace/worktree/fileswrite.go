package worktree

import (
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"replaybench/internal/disk"
	"replaybench/internal/git/patch"
)

// create writes a file or symlink where there is none.
func (d *treeFiles) create(path string, it item, data []byte) (stamp, error) {
	return d.createFrom(path, it, func(w io.Writer) error { _, err := w.Write(data); return err })
}

func (d *treeFiles) createFrom(path string, it item, content func(io.Writer) error) (st stamp, err error) {
	err = d.at("create", path, func(parent int, name string) (err error) {
		if it.mode != patch.Symlink {
			err = writeFile(parent, name, it, content)
		} else {
			var target strings.Builder
			if err = content(&target); err == nil {
				err = unix.Symlinkat(target.String(), parent, name)
			}
		}
		if err == nil && it.mtime != 0 {
			err = touch(parent, name, it.mtime)
		}
		if err == nil {
			st, err = stampAt(parent, name)
		}
		return err
	})
	return st, err
}

func writeFile(parent int, name string, it item, content func(io.Writer) error) error {
	perm := uint32(0o644)
	if it.mode == patch.Executable {
		perm = 0o755
		// A child forked now would hold the file open, and running it would fail with ETXTBSY.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	fd, err := unix.Openat(parent, name, unix.O_CREAT|unix.O_EXCL|unix.O_WRONLY|unix.O_CLOEXEC, perm)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), name)
	if err = content(f); err == nil && it.bySetup {
		err = unix.Fchmod(fd, it.perm)
	}
	return errors.Join(err, f.Close())
}

// setTimes gives a file a time of last change, and marks it as unread.
func (d *treeFiles) setTimes(path string, mtime int64) (st stamp, err error) {
	err = d.at("touch", path, func(parent int, name string) (err error) {
		if err = touch(parent, name, mtime); err == nil {
			st, err = stampAt(parent, name)
		}
		return err
	})
	return st, err
}

func touch(parent int, name string, mtime int64) error {
	return unix.UtimesNanoAt(parent, name, []unix.Timespec{unread, unix.NsecToTimespec(mtime)}, unix.AT_SYMLINK_NOFOLLOW)
}

func (d *treeFiles) mkdir(path string) error {
	return d.at("mkdir", path, func(parent int, name string) error { return unix.Mkdirat(parent, name, 0o755) })
}

// ensureFolder makes path and those above it folders, in place of whatever else is there.
func (d *treeFiles) ensureFolder(path string) error {
	if st, err := d.stamp(path); path == "." || err == nil && st.folder() {
		return nil
	}
	if err := d.ensureFolder(parentOf(path)); err != nil {
		return err
	}
	if err := d.remove(path); err != nil {
		return err
	}
	return d.mkdir(path)
}

// remove deletes whatever is at path, if anything.
func (d *treeFiles) remove(path string) error {
	maps.DeleteFunc(d.perms, func(dir string, _ uint32) bool { return disk.Within(dir, path) })
	return d.at("remove", path, removeAt)
}

// removeIfEmpty reports whether path was an empty folder, and is now gone.
func (d *treeFiles) removeIfEmpty(path string) bool {
	err := d.at("remove", path, func(parent int, name string) error { return unix.Unlinkat(parent, name, unix.AT_REMOVEDIR) })
	if err == nil {
		delete(d.perms, path)
	}
	return err == nil
}
