package worktree

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"replaybench/internal/git"
	"replaybench/internal/git/gitignore"
	"replaybench/internal/git/patch"
)

// maxDiffBytes caps the total size of the new and changed files in a diff.
const maxDiffBytes = 64 << 20

// A TooLargeError says that the new and changed files pass maxDiffBytes.
type TooLargeError struct {
	Total   int64  // bytes in all
	Largest string // the path of the largest file
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the changed files hold %d MiB, more than the %d MiB that a diff may; the largest is %q (if it is build output, add it to .gitignore)",
		e.Total>>20, maxDiffBytes>>20, e.Largest)
}

// Diff returns the patch from the starting files to the files now.
//
// It leaves out files that are as setup left them, and untracked files that a
// .gitignore of the starting files or of the files now ignores. Nested .git
// folders, the inside of submodules, sockets and fifos do not count. Past
// maxDiffBytes it returns a *TooLargeError.
//
// A file for which matters is true is always given line by line, and no ignore
// rule that the trial added hides one for which keep is.
func (t *Tree) Diff(keep, matters func(path string) bool) ([]byte, error) {
	if t.released.Load() {
		return nil, ErrClosed
	}
	now := map[string]*patch.File{}
	err := withFiles(t.Dir(), func(d *treeFiles) error {
		c := &census{Tree: t, disk: d, keep: keep, changed: map[string]stamp{}, present: make(map[string]bool, len(t.pooledTree.origin.files))}
		if err := c.take(); err != nil {
			return err
		}
		return c.read(now)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the work tree: %w", err)
	}
	var changes []patch.Change
	for path, file := range now {
		old, err := t.pooledTree.origin.file(path)
		if err != nil {
			return nil, err
		}
		changes = append(changes, patch.Change{Path: path, Old: old, New: t.pooledTree.origin.clean(path, file, old)})
	}
	packBulk(changes, matters)
	return patch.Format(changes), nil
}

// mostAddedText is how much new text a diff gives line by line. More is a log or
// other output, and would cost far more to compare than all the real work.
const mostAddedText, mostLostText = 1 << 20, 1 << 9

// packBulk marks the files with the most new text as packed, until the rest fit.
// A file that was there counts if it was only added to, or is too much by itself.
// Packing would hide what it lost, so one that lost more than a few lines never counts.
func packBulk(changes []patch.Change, matters func(path string) bool) {
	added := func(c patch.Change) int {
		if c.New == nil || c.New.Binary() || matters(c.Path) {
			return 0
		}
		old, fresh := cmp.Or(c.Old, &patch.File{}).Data, c.New.Data
		for len(old) > 0 && len(fresh) > 0 && old[0] == fresh[0] {
			old, fresh = old[1:], fresh[1:]
		}
		for len(old) > 0 && len(fresh) > 0 && old[len(old)-1] == fresh[len(fresh)-1] {
			old, fresh = old[:len(old)-1], fresh[:len(fresh)-1]
		}
		if len(old) > mostLostText || len(old) > 0 && len(fresh) <= mostAddedText {
			return 0
		}
		return len(fresh)
	}
	sizes := make(map[string]int, len(changes))
	for _, c := range changes {
		sizes[c.Path] = added(c)
	}
	slices.SortFunc(changes, func(a, b patch.Change) int { return cmp.Or(sizes[a.Path]-sizes[b.Path], cmp.Compare(a.Path, b.Path)) })
	total := 0
	for i, c := range changes {
		total += sizes[c.Path]
		changes[i].Packed = total > mostAddedText
	}
}

// outside reports whether a path is none of a diff's business.
func (o *origin) outside(path string) bool {
	_, tracked := o.files[path]
	return !tracked && (patch.CheckPath(path) != nil || o.hides(path))
}

// toolCaches are folders that running the tests leaves behind, and that are nobody's
// work even where no .gitignore says so.
var toolCaches = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}

// A census finds the files that differ from what the trial was given.
type census struct {
	*Tree
	disk    *treeFiles
	keep    func(path string) bool
	changed map[string]stamp
	present map[string]bool // files and submodules that count
}

func (c *census) take() error {
	s, o := c.pooledTree, c.pooledTree.origin
	atStart, now := gitignore.New(o.ignoreFile), gitignore.New(c.disk.ignoreFile)
	placedFolders := map[string]item{}
	for path := range c.placed {
		addFoldersAbove(placedFolders, path)
	}
	err := c.disk.walk(func(path string, st stamp) (bool, error) {
		it, placed := c.placed[path]
		if !placed {
			it = o.files[path]
		}
		switch {
		case st.gitMode() == 0 || it.mode == 0 && o.outside(path):
		case st.folder() && slices.Contains(toolCaches, filepath.Base(path)) && !o.layout[path].folder() && !placedFolders[path].folder():
		case st.folder() && it.mode == patch.Submodule:
			c.present[path] = true
		case st.folder():
			return o.layout[path].folder() || placedFolders[path].folder() || !atStart.Ignores(path, true), nil
		case placed || it.mode != 0 || !atStart.Ignores(path, false) && (c.keep(path) || !now.Ignores(path, false)):
			c.present[path] = true
			if placed || !s.unchanged(c.disk, path, st) {
				c.changed[path] = st
			}
		}
		return false, nil
	})
	return cmp.Or(err, atStart.Err(), now.Err())
}

// unchanged reports whether git would see no change in a file since the trial
// got the tree.
func (s *pooledTree) unchanged(d *treeFiles, path string, st stamp) bool {
	return s.untouched(d, path, st) || st.size == s.stamps[path].size && d.holds(path, st, s.layout[path])
}

// read gives each changed path its present content, nil if it is gone.
func (c *census) read(now map[string]*patch.File) error {
	if err := checkSize(c.changed); err != nil {
		return err
	}
	for path, st := range c.changed {
		data, err := c.disk.read(path, st)
		if err != nil {
			return err
		}
		now[path] = &patch.File{Mode: st.gitMode(), Data: data}
	}
	s := c.pooledTree
	for path, it := range c.placed {
		if !c.present[path] {
			now[path] = nil
		} else if _, isFile := now[path]; !isFile {
			now[path] = git.Entry{Mode: it.mode, ID: it.id}.File(nil)
		}
	}
	// What setup deleted stays out of the diff, unless a changed file takes its place.
	folders := map[string]item{}
	for path := range c.changed {
		addFoldersAbove(folders, path)
	}
	for path, it := range s.origin.files {
		if c.present[path] {
			continue
		}
		given := s.layout[path]
		if given.mode != 0 && given.folder() == it.folder() || folders[path].folder() || belowOneOf(c.changed, path) {
			now[path] = nil
		}
	}
	return nil
}

func belowOneOf[T any](files map[string]T, path string) bool {
	for dir := parentOf(path); dir != "."; dir = parentOf(dir) {
		if _, found := files[dir]; found {
			return true
		}
	}
	return false
}

func checkSize(files map[string]stamp) error {
	var e TooLargeError
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if e.Total += min(files[path].size, 1<<40); files[path].size > files[e.Largest].size {
			e.Largest = path
		}
	}
	if e.Total > maxDiffBytes {
		return &e
	}
	return nil
}
