package worktree

import (
	"fmt"
	"maps"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// An item is what belongs at one path of a tree. The zero item is nothing.
type item struct {
	mode    patch.Mode
	id      plumbing.Hash // of the content; zero where only the stamp identifies it
	bySetup bool
	perm    uint32 // only if bySetup
	// visible marks a file of setup's that Diff or git would see, unlike a dependency.
	visible bool
	// mtime is the time that the file must have, since build tools go by it. With 0, it gets the present.
	mtime int64
}

func (it item) undated() item {
	it.mtime = 0
	return it
}

// folder is true of a submodule too, which is checked out as one.
func (it item) folder() bool { return it.mode == git.Folder || it.mode == patch.Submodule }

func itemOf(f *patch.File) item {
	switch {
	case f == nil:
		return item{}
	case f.Mode == patch.Submodule:
		return item{mode: f.Mode, id: plumbing.NewHash(strings.TrimSpace(strings.TrimPrefix(string(f.Data), "Subproject commit")))}
	default:
		return item{mode: f.Mode, id: plumbing.ComputeHash(plumbing.BlobObject, f.Data)}
	}
}

func (o *origin) add(kind plumbing.ObjectType, data []byte) plumbing.Hash {
	id := plumbing.ComputeHash(kind, data)
	o.objects[id] = git.Object{Type: kind, Data: data}
	return id
}

// load reads objects of the starting files, or of the hidden ones.
func (o *origin) load(ids ...plumbing.Hash) (map[plumbing.Hash]git.Object, error) {
	objects := make(map[plumbing.Hash]git.Object, len(ids))
	var stored []plumbing.Hash
	for _, id := range ids {
		if object, found := o.objects[id]; found {
			objects[id] = object
		} else if read := o.elsewhere[id]; read != nil {
			data, err := read()
			if err != nil {
				return nil, err
			}
			objects[id] = git.Object{Type: plumbing.BlobObject, Data: data}
		} else {
			stored = append(stored, id)
		}
	}
	if len(stored) == 0 {
		return objects, nil
	}
	read, err := o.key.repo.Objects(stored)
	maps.Copy(objects, read)
	return objects, err
}

// file returns a starting file, hidden or not, or nil.
func (o *origin) file(name string) (*patch.File, error) {
	it, found := o.files[name]
	if !found {
		it = o.hidden[name]
	}
	var objects map[plumbing.Hash]git.Object
	if it.mode != 0 && !it.folder() {
		var err error
		if objects, err = o.load(it.id); err != nil {
			return nil, fmt.Errorf("reading %q: %w", name, err)
		}
	}
	return git.Entry{Mode: it.mode, ID: it.id}.File(objects), nil
}

// apply returns what diff changes in the starting files.
func (o *origin) apply(diff []byte) ([]patch.Change, error) {
	changes, err := patch.Apply(diff, o.file)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	added, deleted := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		added[c.Path], deleted[c.Path] = c.Old == nil, c.New == nil
	}
	for name := range o.files {
		for dir := parentOf(name); dir != "."; dir = parentOf(dir) {
			if added[dir] && !deleted[name] {
				return nil, fmt.Errorf("%w: %q is a folder that still holds %q", patch.ErrConflict, dir, name)
			}
		}
	}
	return changes, nil
}
