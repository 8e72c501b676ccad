package worktree

import (
	"cmp"
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// A visitor sees one entry and says, of a folder, whether to enter it. It may
// remove the entry. It is called from one goroutine at a time.
type visitor func(path string, st stamp) (enter bool, err error)

// walk visits the whole tree, a folder before its content. Most of its time goes
// to the kernel, so the top's folders are entered in parallel.
func (d *treeFiles) walk(visit visitor) error {
	w := &walker{disk: d, visit: visit}
	w.workers.SetLimit(runtime.GOMAXPROCS(0))
	err := w.enter(d.top, ".", "")
	return cmp.Or(w.workers.Wait(), err)
}

type walker struct {
	disk    *treeFiles
	visit   visitor
	mu      sync.Mutex
	workers errgroup.Group
}

// enter walks one folder, whose entries' paths start with prefix.
func (w *walker) enter(parent int, folder, prefix string) error {
	return withNames(parent, folder, func(dir int, names []string) error {
		for _, name := range names {
			enter, err := w.entry(dir, name, prefix+name)
			if enter && prefix == "" {
				w.workers.Go(func() error { return w.enter(w.disk.top, name, name+"/") })
			} else if enter {
				err = w.enter(dir, name, prefix+name+"/")
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *walker) entry(dir int, name, path string) (enter bool, err error) {
	st, err := stampAt(dir, name)
	if errors.Is(err, unix.ENOENT) {
		return false, nil
	} else if err != nil {
		return false, pathError("stat", path, err)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if enter, err = w.visit(path, st); err != nil || !enter || !st.folder() {
		return false, err
	}
	err = w.disk.unlock(dir, name, path, st)
	return err == nil, pathError("chmod", path, err)
}
