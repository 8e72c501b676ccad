package history

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// cache keeps what nearby commits share.
type cache struct {
	tops    map[string]git.Entry
	folders map[plumbing.Hash]map[string]git.Entry
	files   map[git.Entry]*patch.File
	err     error
}

// Forget frees the files read so far, and clears Err.
func (h *History) Forget() {
	h.cache = cache{
		tops: map[string]git.Entry{"": {}}, folders: map[plumbing.Hash]map[string]git.Entry{}, files: map[git.Entry]*patch.File{},
	}
}

// Err returns the first failure to read an object since the last call.
func (h *History) Err() (err error) {
	err, h.err = h.err, nil
	return err
}

// Entry returns the file or folder at a path in a commit, or the zero Entry.
// Two results are equal exactly when their modes and contents are.
func (h *History) Entry(commit, name string) git.Entry {
	at := h.top(commit)
	for part := range strings.SplitSeq(name, "/") {
		at = h.list(at)[part]
	}
	return at
}

// File returns a file of a commit, or nil. The same content gives the same
// pointer, so the file must not be changed.
func (h *History) File(commit, name string) *patch.File {
	entry := h.Entry(commit, name)
	if entry.Mode == 0 || entry.Mode == git.Folder {
		return nil
	}
	if h.files[entry] == nil {
		var objects map[plumbing.Hash]git.Object
		if entry.Mode != patch.Submodule {
			var err error
			if objects, err = h.Repo.Objects([]plumbing.Hash{entry.ID}); err != nil {
				h.err = cmp.Or(h.err, err)
				return nil
			}
		}
		h.files[entry] = entry.File(objects)
	}
	return h.files[entry]
}

// Changed returns the sorted paths of the files that differ between two commits.
func (h *History) Changed(from, to string) []string {
	var paths []string
	var walk func(dir string, a, b git.Entry)
	walk = func(dir string, a, b git.Entry) {
		if a == b {
			return
		}
		if a.Mode != 0 && a.Mode != git.Folder || b.Mode != 0 && b.Mode != git.Folder {
			paths = append(paths, dir)
		}
		left, right := h.list(a), h.list(b)
		names := map[string]git.Entry{}
		maps.Copy(names, left)
		maps.Copy(names, right)
		for name := range names {
			walk(path.Join(dir, name), left[name], right[name])
		}
	}
	walk("", h.top(from), h.top(to))
	slices.Sort(paths)
	return paths
}

func (h *History) top(commit string) git.Entry {
	top, known := h.tops[commit]
	if !known {
		var err error
		if top, err = h.Repo.Top(commit); err != nil {
			h.err = cmp.Or(h.err, err)
			return git.Entry{}
		}
		h.tops[commit] = top
	}
	return top
}

func (h *History) list(folder git.Entry) map[string]git.Entry {
	if folder.Mode != git.Folder {
		return nil
	}
	if h.folders[folder.ID] == nil {
		entries, err := h.Repo.List(folder.ID)
		if err != nil {
			h.err = cmp.Or(h.err, err)
			return nil
		}
		h.folders[folder.ID] = make(map[string]git.Entry, len(entries))
		for _, e := range entries {
			h.folders[folder.ID][e.Path] = git.Entry{Mode: e.Mode, ID: e.ID}
		}
	}
	return h.folders[folder.ID]
}
