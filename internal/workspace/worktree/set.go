package worktree

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"replaybench/internal/git/gitignore"
	"replaybench/internal/git/patch"
)

// Set makes the files equal the starting files plus diff, on top of what setup
// did. Files that are ignored then, or were at the start, and .git stay as they
// are. A diff that does not apply changes nothing.
func (t *Tree) Set(diff []byte) error {
	return t.overwrite(&overwrite{match: func(string) bool { return true }, spareIgnored: true}, diff)
}

// Restore is Set for the paths that match. It deletes every matching file that
// does not belong, ignored or not, except for setup's own and those in folders
// that the starting files, setup or diff ignore. No rule of the trial's counts.
func (t *Tree) Restore(diff []byte, match func(path string) bool) error {
	return t.overwrite(&overwrite{match: match}, diff)
}

// An overwrite is one call of Set or Restore.
type overwrite struct {
	*Tree
	match        func(string) bool
	spareIgnored bool

	disk    *treeFiles
	changes map[string]*patch.File // the new side of the diff
	missing map[string]item        // what belongs and has not been found
	folders map[string]item        // above what belongs, or was placed before
	extras  []string
}

func (t *Tree) overwrite(w *overwrite, diff []byte) error {
	if t.released.Load() {
		return ErrClosed
	}
	changes, err := t.pooledTree.origin.apply(diff)
	if err != nil {
		return err
	}
	w.Tree, w.changes = t, map[string]*patch.File{}
	for _, c := range changes {
		if !t.pooledTree.origin.hides(c.Path) {
			w.changes[c.Path] = t.pooledTree.origin.smudge(c.Path, c.New)
		}
	}
	w.plan()
	err = withFiles(t.Dir(), func(d *treeFiles) error {
		w.disk = d
		if err := w.survey(); err != nil {
			return err
		}
		return w.carryOut()
	})
	if err != nil {
		return fmt.Errorf("writing the work tree: %w", err)
	}
	if t.placed == nil {
		t.placed = map[string]item{}
	}
	maps.DeleteFunc(t.placed, func(path string, _ item) bool { return w.match(path) })
	for path, file := range w.changes {
		if w.match(path) {
			t.placed[path] = itemOf(file)
		}
	}
	return nil
}

// plan lists the matching files that belong and can be written.
func (w *overwrite) plan() {
	s := w.pooledTree
	w.missing, w.folders = map[string]item{}, map[string]item{}
	for path, it := range s.layout {
		if it.bySetup && !it.folder() && !it.visible || belowOneOf(s.origin.submodules, path) {
			continue
		}
		if (it.mode == patch.Submodule || it.mode != 0 && !it.folder()) && !s.origin.outside(path) && w.match(path) {
			w.missing[path] = it
		}
	}
	fromDiff, above := map[string]item{}, map[string]item{}
	for path, file := range w.changes {
		if delete(w.missing, path); file != nil && w.match(path) {
			fromDiff[path] = itemOf(file)
			addFoldersAbove(above, path)
		}
	}
	// The diff's files win where one of setup's is in their way.
	maps.DeleteFunc(w.missing, func(path string, _ item) bool { return above[path].folder() || belowOneOf(fromDiff, path) })
	maps.Copy(w.missing, fromDiff)
	for _, paths := range []map[string]item{w.missing, w.placed} {
		for path := range paths {
			addFoldersAbove(w.folders, path)
		}
	}
}

// ignoreFile gives the rules as they will stand: the diff's, setup's or the start's.
func (w *overwrite) ignoreFile(path string) ([]byte, error) {
	if file, changed := w.changes[path]; changed {
		return ignoreText(file), nil
	}
	it := w.pooledTree.layout[path]
	if !it.bySetup {
		return w.pooledTree.origin.ignoreFile(path)
	}
	if it.folder() {
		return nil, nil
	}
	data, err := w.pooledTree.content(it)
	return ignoreText(&patch.File{Mode: it.mode, Data: data}), err
}

// survey strikes off what is already right, and lists the extras.
func (w *overwrite) survey() error {
	s, o := w.pooledTree, w.pooledTree.origin
	ignore := gitignore.New(o.ignoreFile, w.ignoreFile)
	err := w.disk.walk(func(path string, st stamp) (bool, error) {
		it, belongs := w.missing[path]
		_, inDiff := w.changes[path]
		_, placed := w.placed[path]
		switch {
		case o.outside(path):
		case st.folder() && (it.mode == patch.Submodule || o.files[path].mode == patch.Submodule && !inDiff):
			delete(w.missing, path)
		case st.folder():
			if inDiff && !belongs && o.files[path].mode == patch.Submodule && w.match(path) {
				w.extras = append(w.extras, path)
				break
			}
			return o.layout[path].folder() || w.folders[path].folder() || !ignore.Ignores(path, true), nil
		case belongs:
			if w.right(path, st, it) {
				delete(w.missing, path)
			}
		case !inDiff && s.layout[path].bySetup && !s.layout[path].folder(), !w.match(path):
		case inDiff || placed || !w.spareIgnored || !ignore.Ignores(path, false):
			w.extras = append(w.extras, path)
		}
		return false, nil
	})
	return cmp.Or(err, ignore.Err())
}

// right reports whether a file on disk can stay.
func (w *overwrite) right(path string, st stamp, it item) bool {
	const ownerReadWrite = 0o600
	if file := w.changes[path]; file != nil {
		return st.size == int64(len(file.Data)) && st.perm()&ownerReadWrite == ownerReadWrite && w.disk.holds(path, st, it)
	}
	return st.mode == w.pooledTree.stamps[path].mode && w.pooledTree.unchanged(w.disk, path, st)
}

func (w *overwrite) carryOut() error {
	for _, path := range w.extras {
		if err := w.disk.remove(path); err != nil {
			return err
		}
		for dir := parentOf(path); dir != "." && !w.pooledTree.layout[dir].bySetup && w.disk.removeIfEmpty(dir); {
			dir = parentOf(dir)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(w.missing)) {
		if err := w.place(path, w.missing[path]); err != nil {
			return err
		}
	}
	return nil
}

// place writes one file, clearing whatever is in its way.
func (w *overwrite) place(path string, it item) error {
	if it.folder() {
		return w.disk.ensureFolder(path)
	}
	file := w.changes[path]
	if file == nil {
		data, err := w.pooledTree.content(it)
		if err != nil {
			return err
		}
		file = &patch.File{Data: data}
	}
	if err := w.disk.ensureFolder(parentOf(path)); err != nil {
		return err
	}
	if err := w.disk.remove(path); err != nil {
		return err
	}
	// What was built since may be of other content, and must not look up to date.
	_, err := w.disk.create(path, it.undated(), file.Data)
	return err
}

// content returns that of a file in the tree's layout.
func (s *pooledTree) content(it item) ([]byte, error) {
	if it.bySetup {
		return s.image.store.read(it.id, s.folder)
	}
	objects, err := s.origin.load(it.id)
	return objects[it.id].Data, err
}
