package git

import (
	"fmt"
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
	at, err := r.Top(commit)
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(path, "/") {
		if at.Mode != Folder {
			return nil, nil
		}
		entries, err := r.List(at.ID)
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
