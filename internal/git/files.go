package git

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/internal/git/patch"
)

// File returns a file of a commit, or nil if the path is absent or a folder.
func (r *Repo) File(commit, path string) (*patch.File, error) {
	if commit == "" {
		return nil, nil
	}
	_, object, err := r.commit(commit)
	if err != nil {
		return nil, err
	}
	at := Entry{Mode: Folder, ID: firstHeader(object)}
	for name := range strings.SplitSeq(path, "/") {
		if at.Mode != Folder {
			return nil, nil
		}
		trees, err := r.Objects([]plumbing.Hash{at.ID})
		if err != nil {
			return nil, err
		}
		entries, err := r.parseTree(Entry{ID: at.ID}, trees[at.ID])
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Path == name })
		if i < 0 {
			return nil, err
		}
		at = entries[i]
	}
	if at.Mode == Folder {
		return nil, nil
	}
	blobs, err := r.Objects(idsOf([]Entry{at}))
	if err != nil {
		return nil, fmt.Errorf("reading %q: %w", path, err)
	}
	return at.File(blobs), nil
}

// File returns the entry as a patch shows it, given objects that hold its
// content. The zero Entry is an absent file.
func (e Entry) File(objects map[plumbing.Hash]Object) *patch.File {
	switch e.Mode {
	case 0:
		return nil
	case patch.Submodule:
		return &patch.File{Mode: e.Mode, Data: fmt.Appendf(nil, "Subproject commit %s\n", e.ID)}
	default:
		return &patch.File{Mode: e.Mode, Data: objects[e.ID].Data}
	}
}

// Changes returns the files that differ between two commits, in path order.
func (r *Repo) Changes(from, to string) ([]patch.Change, error) {
	sides := map[string][2]Entry{}
	for i, commit := range []string{from, to} {
		s, err := r.Snapshot(commit)
		if err != nil {
			return nil, err
		}
		for _, e := range s.Files {
			pair := sides[e.Path]
			pair[i] = e
			sides[e.Path] = pair
		}
	}
	maps.DeleteFunc(sides, func(_ string, pair [2]Entry) bool { return pair[0] == pair[1] })
	if len(sides) == 0 {
		return nil, nil
	}
	var differing []Entry
	for _, pair := range sides {
		differing = append(differing, pair[:]...)
	}
	blobs, err := r.Objects(idsOf(slices.DeleteFunc(differing, func(e Entry) bool { return e.Mode == 0 })))
	if err != nil {
		return nil, err
	}
	var changes []patch.Change
	for _, path := range slices.Sorted(maps.Keys(sides)) {
		changes = append(changes, patch.Change{Path: path, Old: sides[path][0].File(blobs), New: sides[path][1].File(blobs)})
	}
	return changes, nil
}
