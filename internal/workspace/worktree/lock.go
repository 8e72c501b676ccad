package worktree

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const poolPrefix = "replaybench-trees-"

// claimFolder makes a new folder under root and locks it. The kernel drops a
// lock when its process dies, so a pool folder that is not locked is left over.
func claimFolder(root string) (*os.File, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	// Holding root keeps another run from finding the new folder before it is locked.
	parent, err := lock(root, unix.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer unlock(parent)
	names, err := parent.Readdirnames(0)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !strings.HasPrefix(name, poolPrefix) {
			continue
		}
		if stale, err := lock(filepath.Join(root, name), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			_ = removeAll(stale.Name()) // what stays is no reason to refuse this run
			unlock(stale)
		}
	}
	dir, err := os.MkdirTemp(root, poolPrefix)
	if err != nil {
		return nil, err
	}
	return lock(dir, unix.LOCK_EX)
}

func lock(dir string, how int) (*os.File, error) {
	f, err := os.OpenFile(dir, folderFlags, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), how); err != nil {
		_ = f.Close()
		return nil, pathError("lock", dir, err)
	}
	return f, nil
}

// unlock does not leave it to Close: a child between fork and exec shares the lock.
func unlock(f *os.File) {
	_ = unix.Flock(int(f.Fd()), unix.LOCK_UN)
	_ = f.Close()
}
