package worktree

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"replaybench/internal/git/patch"
)

const (
	folderFlags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC
	ownerAll    = 0o700
)

// treeFiles reaches the files of one tree by slash-separated path, "." for its top.
// It opens one folder at a time and never follows a symlink, so no trial can
// steer it outside. os.Root would follow links within the tree, into .git too.
type treeFiles struct {
	top int
	// perms holds the permissions that folders get when the work is done. Until
	// then their owner may do anything.
	perms map[string]uint32
}

// withFiles runs work on the folder dir, which is made anew if it is gone.
func withFiles(dir string, work func(*treeFiles) error) error {
	d := &treeFiles{perms: map[string]uint32{}}
	st, err := stampAt(unix.AT_FDCWD, dir)
	if err == nil && st.folder() {
		err = d.unlock(unix.AT_FDCWD, dir, ".", st)
	} else if err = removeAll(dir); err == nil {
		err = unix.Mkdir(dir, 0o755)
	}
	if err == nil {
		d.top, err = unix.Open(dir, folderFlags, 0)
	}
	if err != nil {
		return pathError("open", dir, err)
	}
	defer unix.Close(d.top)
	return errors.Join(work(d), d.settlePerms())
}

func pathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

func (d *treeFiles) unlock(parent int, name, path string, st stamp) error {
	if st.perm()&ownerAll == ownerAll {
		return nil
	}
	if _, settled := d.perms[path]; !settled {
		d.perms[path] = st.perm()
	}
	return unix.Fchmodat(parent, name, st.perm()|ownerAll, 0)
}

func (d *treeFiles) settlePerms() error {
	top, changeTop := d.perms["."]
	delete(d.perms, ".")
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(d.perms))) {
		err := d.at("chmod", path, func(parent int, name string) error {
			return unix.Fchmodat(parent, name, d.perms[path], 0)
		})
		if err != nil {
			return err
		}
	}
	if changeTop {
		return pathError("chmod", ".", unix.Fchmod(d.top, top))
	}
	return nil
}

// at calls do with the open folder that holds path.
func (d *treeFiles) at(op, path string, do func(parent int, name string) error) error {
	return pathError(op, path, descend(d.top, path, do))
}

func descend(parent int, path string, do func(int, string) error) error {
	name, rest, deeper := strings.Cut(path, "/")
	if !deeper {
		return do(parent, name)
	}
	fd, err := unix.Openat(parent, name, folderFlags, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return descend(fd, rest, do)
}

func (d *treeFiles) stamp(path string) (st stamp, err error) {
	err = d.at("stat", path, func(parent int, name string) (err error) {
		st, err = stampAt(parent, name)
		return err
	})
	return st, err
}

// copyTo sends w the content of a plain file or the target of a symlink, as
// far as st gives its size.
func (d *treeFiles) copyTo(w io.Writer, path string, st stamp) error {
	return d.at("read", path, func(parent int, name string) error {
		if st.gitMode() == patch.Symlink {
			target := make([]byte, st.size+1)
			n, err := unix.Readlinkat(parent, name, target)
			if err == nil {
				_, err = w.Write(target[:n])
			}
			return err
		}
		const flags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_CLOEXEC
		fd, err := unix.Openat(parent, name, flags, 0)
		if errors.Is(err, unix.EACCES) && unix.Fchmodat(parent, name, st.perm()|0o400, 0) == nil {
			fd, err = unix.Openat(parent, name, flags, 0)
			_ = unix.Fchmodat(parent, name, st.perm(), 0)
		}
		if err != nil {
			return err
		}
		f := os.NewFile(uintptr(fd), path)
		defer f.Close()
		_, err = io.Copy(w, io.LimitReader(f, st.size))
		return err
	})
}

// withNames calls do with an open folder and the names in it.
func withNames(parent int, folder string, do func(dir int, names []string) error) error {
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
	return do(fd, names)
}
