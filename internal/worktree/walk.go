package worktree

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// A visitor sees one entry and says, of a folder, whether to enter it. It may
// remove the entry. It is called from one goroutine at a time.
type visitor func(path string, st stamp) (enter bool, err error)

// walk visits the whole tree, a folder before its content. Most of its time goes
// to the kernel, so folders are listed in parallel.
func (d *disk) walk(visit visitor) error {
	w := &walker{disk: d, visit: visit, spare: make(chan struct{}, runtime.GOMAXPROCS(0)-1)}
	return w.folder(d.top, ".", "")
}

type walker struct {
	*disk
	visit visitor
	mu    sync.Mutex
	// spare holds a token for each further goroutine at work.
	spare chan struct{}
}

// smallFolder is the number of subfolders that is not worth a goroutine.
const smallFolder = 4

func (w *walker) folder(parent int, name, prefix string) error {
	return withNames(parent, name, func(dir int, names []string) error {
		below, err := w.entries(dir, prefix, names)
		var others errgroup.Group
		for i := 0; i < len(below) && err == nil; i++ {
			enter := func() error { return w.folder(dir, below[i], prefix+below[i]+"/") }
			if len(below) > smallFolder && w.takeSpare() {
				others.Go(func() error {
					defer func() { <-w.spare }()
					return enter()
				})
			} else {
				err = enter()
			}
		}
		return cmp.Or(others.Wait(), err)
	})
}

func (w *walker) takeSpare() bool {
	select {
	case w.spare <- struct{}{}:
		return true
	default:
		return false
	}
}

// entries visits one folder's entries, and returns the subfolders to enter.
func (w *walker) entries(dir int, prefix string, names []string) (below []string, err error) {
	stamps := make([]stamp, len(names))
	for i, name := range names {
		if stamps[i], err = stampAt(dir, name); err != nil && !errors.Is(err, unix.ENOENT) {
			return nil, pathError("stat", prefix+name, err)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, name := range names {
		if stamps[i] == (stamp{}) {
			continue
		}
		switch enter, err := w.visit(prefix+name, stamps[i]); {
		case err != nil:
			return nil, err
		case enter && stamps[i].folder():
			if err := w.unlock(dir, name, prefix+name, stamps[i]); err != nil {
				return nil, pathError("chmod", prefix+name, err)
			}
			below = append(below, name)
		}
	}
	return below, nil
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
