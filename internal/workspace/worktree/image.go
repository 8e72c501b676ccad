package worktree

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"unique"

	"golang.org/x/sync/errgroup"

	"replaybench/internal/disk"
	"replaybench/internal/git"
	"replaybench/internal/git/gitignore"
)

// An image is a tree and its state folder as a setup left them. Any tree can be made
// equal to it, by writing only the files in which it differs.
type image struct {
	store       *store
	tree, state listing
}

// A listing is a layout in little memory: the images of one project list much the same files.
type listing []listed

type listed struct {
	file  unique.Handle[namedItem]
	mtime int64
}

type namedItem struct {
	path string
	item
}

func listingOf(layout map[string]item) (l listing) {
	for path, it := range layout {
		l = append(l, listed{unique.Make(namedItem{path, it.undated()}), it.mtime})
	}
	return l
}

func (l listing) layout() map[string]item {
	layout := make(map[string]item, len(l))
	for _, each := range l {
		file := each.file.Value()
		file.mtime = each.mtime
		layout[file.path] = file.item
	}
	return layout
}

// capture makes an image of the tree and its state folder as they are now.
func (s *pooledTree) capture(ctx context.Context, into *store) (*image, error) {
	for dir, folder := range map[string]*contents{s.treeDir(): &s.contents, s.stateDir(): &s.state} {
		err := withFiles(dir, func(d *treeFiles) error {
			made, err := folder.survey(d)
			if err == nil {
				err = folder.keep(ctx, d, made, into)
			}
			if err == nil && folder == &s.contents {
				err = s.markVisible(d, made)
			}
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("recording what setup made: %w", err)
		}
	}
	return &image{into, listingOf(s.layout), listingOf(s.state.layout)}, s.fenceAll(ctx)
}

// survey makes the layout say what is on disk, and returns the files that it did not have.
func (c *contents) survey(d *treeFiles) (made []string, err error) {
	top, err := d.stamp(".")
	if err != nil {
		return nil, err
	}
	layout, stamps := map[string]item{".": {mode: git.Folder, bySetup: true, perm: cmp.Or(d.perms["."], top.perm())}}, map[string]stamp{}
	err = d.walk(func(path string, st stamp) (bool, error) {
		it := c.layout[path]
		switch {
		case st.folder() && it.folder():
			it.bySetup, it.perm = st.perm() != c.folderPerm, st.perm()
		case st.folder():
			it = item{mode: git.Folder, bySetup: true, perm: st.perm()}
		case st.gitMode() == 0:
			return false, nil
		case c.untouched(d, path, st), st.links == 1 && st.mode == c.stamps[path].mode && d.holds(path, st, it):
			it.mtime = st.mtime
		default:
			it, made = item{mode: st.gitMode(), bySetup: true, perm: st.perm(), mtime: st.mtime}, append(made, path)
		}
		layout[path], stamps[path] = it, st
		return true, nil
	})
	c.layout, c.stamps = layout, stamps
	return made, err
}

// keep puts files in the store, and gives their items their ids.
func (c *contents) keep(ctx context.Context, d *treeFiles, paths []string, into *store) error {
	items := make([]item, len(paths))
	err := inParallel(ctx, len(paths), func(i int) (err error) {
		items[i] = c.layout[paths[i]]
		items[i].id, err = into.put(d, paths[i], c.stamps[paths[i]])
		return err
	})
	for i, path := range paths {
		c.layout[path] = items[i]
		// An installer may link its files to its cache. With no stamp, a file is written anew.
		if c.stamps[path].links > 1 {
			delete(c.stamps, path)
		}
	}
	return err
}

// markVisible marks those of setup's files that Diff or git would see.
func (s *pooledTree) markVisible(d *treeFiles, made []string) error {
	ignore := gitignore.New(s.origin.ignoreFile, d.ignoreFile)
	for _, path := range made {
		it := s.layout[path]
		it.visible = s.origin.layout[path].mode != 0 || disk.Within(path, ".git") || !ignore.Ignores(path, false)
		s.layout[path] = it
	}
	// An index that stages nothing is written for each trial, with that trial's stamps.
	if index, err := d.read(indexPath, s.stamps[indexPath]); err == nil && s.origin.stagesNothing(index) {
		delete(s.layout, indexPath)
	}
	return ignore.Err()
}

// fillFromStore makes the missing folders, and writes the missing files that setup made.
func (c *contents) fillFromStore(ctx context.Context, d *treeFiles, from *store, folder string) error {
	var files []string
	for _, path := range c.missing() {
		if it := c.layout[path]; it.folder() {
			if err := d.mkdir(path); err != nil {
				return err
			}
			c.stamps[path] = stamp{}
			c.wantPerm(d, path, c.folderPerm, it)
		} else if it.bySetup {
			files = append(files, path)
		}
	}
	written := make([]stamp, len(files))
	err := inParallel(ctx, len(files), func(i int) (err error) {
		it := c.layout[files[i]]
		written[i], err = d.createFrom(files[i], it, func(w io.Writer) error { return from.copyTo(w, it.id, folder) })
		return err
	})
	for i := 0; i < len(files) && err == nil; i++ {
		c.stamps[files[i]] = written[i]
	}
	return err
}

// missing returns the paths of the layout that are not on disk, a folder before its content.
func (c *contents) missing() (paths []string) {
	for path := range maps.Keys(c.layout) {
		if _, present := c.stamps[path]; !present && path != "." {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// inParallel calls do with each number below n. Neighbours go to one goroutine, since
// they are mostly files of one folder.
func inParallel(ctx context.Context, n int, do func(i int) error) error {
	const batch = 64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < n; first += batch {
		group.Go(func() error {
			for i := first; i < min(first+batch, n); i++ {
				if err := cmp.Or(ctx.Err(), do(i)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
