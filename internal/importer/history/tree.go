package history

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"replaybench/internal/git"
	"replaybench/internal/git/gitignore"
	"replaybench/internal/git/patch"
)

// A Tree is a commit's files with changes laid over them.
type Tree struct {
	// Commit is "" for the empty tree.
	Commit string

	history *History
	// over holds nil for a deleted file.
	over map[string]*patch.File
}

// Tree returns the files of a commit.
func (h *History) Tree(commit string) *Tree {
	return &Tree{Commit: commit, history: h, over: map[string]*patch.File{}}
}

// Clone returns a tree that can be changed on its own.
func (t *Tree) Clone() *Tree { return &Tree{t.Commit, t.history, maps.Clone(t.over)} }

// File returns a file, or nil. It must not be changed.
func (t *Tree) File(name string) *patch.File {
	if file, changed := t.over[name]; changed {
		return file
	}
	return t.history.File(t.Commit, name)
}

// Version returns a key that trees share only if they have the same files at these paths. It reads no file.
func (t *Tree) Version(paths []string) string {
	var key []byte
	for _, name := range paths {
		if file, changed := t.over[name]; changed {
			key = fmt.Appendf(key, "%p", file)
		} else {
			id := t.history.Entry(t.Commit, name).ID
			key = append(key, id[:]...)
		}
	}
	return string(key)
}

// Set replaces a file, or with nil deletes it.
func (t *Tree) Set(name string, file *patch.File) { t.over[name] = file }

// SetText replaces a file's content and keeps its mode.
func (t *Tree) SetText(name, text string) {
	file := &patch.File{Mode: patch.Regular, Data: []byte(text)}
	if old := t.File(name); old != nil && old.Mode == patch.Executable {
		file.Mode = old.Mode
	}
	t.Set(name, file)
}

// Apply returns the tree that a patch leads to.
func (t *Tree) Apply(diff []byte) (*Tree, error) {
	changes, err := patch.Apply(diff, func(name string) (*patch.File, error) { return t.File(name), nil })
	if err != nil {
		return nil, err
	}
	after := t.Clone()
	for _, change := range changes {
		after.Set(change.Path, change.New)
	}
	return after, nil
}

// Paths lists the tree's files in order.
func (t *Tree) Paths() []string {
	paths := slices.AppendSeq(t.history.Changed("", t.Commit), maps.Keys(t.over))
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool {
		file, changed := t.over[name]
		return changed && file == nil
	})
}

// Changes returns what leads from t to another tree, in path order.
func (t *Tree) Changes(to *Tree) (changes []patch.Change) {
	paths := slices.AppendSeq(slices.AppendSeq(t.history.Changed(t.Commit, to.Commit), maps.Keys(t.over)), maps.Keys(to.over))
	slices.Sort(paths)
	for _, name := range slices.Compact(paths) {
		if old, changed := t.File(name), to.File(name); !old.Equal(changed) {
			changes = append(changes, patch.Change{Path: name, Old: old, New: changed})
		}
	}
	return changes
}

// Ignores reports whether a path is untracked and git leaves it out: by the
// tree's rules or, unless the project has the file today, by the user's own.
func (t *Tree) Ignores(name string) bool {
	if t.history.Entry(t.Commit, name).Mode != 0 {
		return false
	}
	if t.history.Entry(t.history.Tip, name).Mode == 0 && t.history.ignoredHere.Ignores(name, false) {
		return true
	}
	return gitignore.New(func(rules string) ([]byte, error) {
		if file := t.File(rules); file != nil {
			return file.Data, nil
		}
		return nil, nil
	}).Ignores(name, false)
}

// HasFolder reports whether a path is a folder with files in it.
func (t *Tree) HasFolder(name string) bool {
	for other, file := range t.over {
		if file != nil && strings.HasPrefix(other, name+"/") {
			return true
		}
	}
	return name == "." || t.history.Entry(t.Commit, name).Mode == git.Folder
}
