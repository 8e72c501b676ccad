package worktree

import (
	"cmp"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// A visitor sees one entry and says, of a folder, whether to enter it. It may
// remove the entry. It is called from one goroutine at a time.
type visitor func(path string, st stamp) (enter bool, err error)

// A listing is the paths in a folder, for as long as that has this stamp.
type listing struct {
	stamp stamp
	paths []string
}

// walk visits the whole tree, a folder before its content. Most of its time goes
// to the kernel, so folders are entered in parallel, and listed only if they changed.
func (s *pooledTree) walk(d *disk, visit visitor) error {
	w := &walker{pooledTree: s, disk: d, visit: visit, spare: make(chan struct{}, runtime.GOMAXPROCS(0)-1)}
	return w.enter(d.top, subfolder{name: "."})
}

type walker struct {
	pooledTree *pooledTree
	disk       *disk
	visit      visitor
	mu         sync.Mutex
	// spare holds a token for each further goroutine at work.
	spare chan struct{}
}

// A subfolder has no path at the top, and no paths unless its listing still holds.
type subfolder struct {
	name, path string
	listing
}

// smallFolder is the number of subfolders that is not worth a goroutine.
const smallFolder = 4

func (w *walker) enter(parent int, f subfolder) error {
	dir, err := unix.Openat(parent, f.name, folderFlags, 0)
	if err != nil {
		return pathError("open", cmp.Or(f.path, "."), err)
	}
	defer unix.Close(dir)
	below, err := w.entries(dir, f)
	if err != nil {
		return err
	}
	// Helpers share the list to its end, since waking one costs as much as a folder.
	var next atomic.Int64
	work := func() (err error) {
		for i := next.Add(1) - 1; i < int64(len(below)) && err == nil; i = next.Add(1) - 1 {
			err = w.enter(dir, below[i])
		}
		return err
	}
	var helpers errgroup.Group
	for n := len(below); n > smallFolder && w.takeSpare(); n -= smallFolder {
		helpers.Go(func() error {
			defer func() { <-w.spare }()
			return work()
		})
	}
	err = work()
	return cmp.Or(helpers.Wait(), err)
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
func (w *walker) entries(dir int, f subfolder) (below []subfolder, err error) {
	prefix := strings.TrimPrefix(f.path+"/", "/")
	if f.paths == nil {
		if f.paths, err = list(dir, prefix); err != nil {
			return nil, pathError("list", f.path, err)
		}
	}
	stamps := make([]stamp, len(f.paths))
	for i, path := range f.paths {
		if stamps[i], err = stampAt(dir, path[len(prefix):]); err != nil && !errors.Is(err, unix.ENOENT) {
			return nil, pathError("stat", path, err)
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if f.path != "" && f.stamp.ctime < w.pooledTree.fenced {
		w.pooledTree.listings[f.path] = f.listing
	}
	for i, path := range f.paths {
		if stamps[i] == (stamp{}) {
			continue
		}
		switch enter, err := w.visit(path, stamps[i]); {
		case err != nil:
			return nil, err
		case enter && stamps[i].folder():
			next := subfolder{path[len(prefix):], path, w.pooledTree.listings[path]}
			if next.stamp != stamps[i] {
				next.listing = listing{stamp: stamps[i]}
			}
			if err := w.disk.unlock(dir, next.name, path, stamps[i]); err != nil {
				return nil, pathError("chmod", path, err)
			}
			below = append(below, next)
		}
	}
	return below, nil
}

// list returns the names in an open folder, each behind prefix.
func list(dir int, prefix string) (paths []string, err error) {
	err = withNames(dir, ".", func(_ int, names []string) error {
		paths = make([]string, len(names))
		for i, name := range names {
			paths[i] = prefix + name
		}
		return nil
	})
	return paths, err
}
