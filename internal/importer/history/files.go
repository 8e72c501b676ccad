package history

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// mostCached is how many bytes of files and folders may outlast a session.
const mostCached = 32 << 20

// cache keeps what nearby commits share.
type cache struct {
	// folders holds each folder's entries, sorted by name.
	folders map[plumbing.Hash][]git.Entry
	files   map[git.Entry]*patch.File
	changes map[*git.Commit][]string
	size    int
}

// Forget clears Err, and frees the files read so far if they take much memory.
// Otherwise they stay, since the next session mostly needs the same ones.
func (h *History) Forget() {
	if h.err = nil; h.files == nil || h.size > mostCached {
		h.cache = cache{folders: map[plumbing.Hash][]git.Entry{}, files: map[git.Entry]*patch.File{}, changes: map[*git.Commit][]string{}}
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
		entries := h.list(at)
		i, found := slices.BinarySearchFunc(entries, part, func(e git.Entry, name string) int { return strings.Compare(e.Path, name) })
		if !found {
			return git.Entry{}
		}
		at = git.Entry{Mode: entries[i].Mode, ID: entries[i].ID}
	}
	return at
}

// File returns a file of a commit, or nil. Until Forget, the same content gives
// the same pointer, so the file must not be changed.
func (h *History) File(commit, name string) *patch.File {
	entry := h.Entry(commit, name)
	if entry.Mode == 0 || entry.Mode == git.Folder {
		return nil
	}
	if h.files[entry] == nil {
		var object git.Object
		if entry.Mode != patch.Submodule {
			var err error
			if object, err = h.objects.Object(entry.ID); err != nil {
				h.err = cmp.Or(h.err, err)
				return nil
			}
		}
		h.files[entry] = entry.File(map[plumbing.Hash]git.Object{entry.ID: object})
		h.size += len(object.Data)
	}
	return h.files[entry]
}

// ChangedBy returns the sorted paths of the files in which a commit differs from
// its first parent. The list must not be changed.
func (h *History) ChangedBy(c *git.Commit) []string {
	paths, known := h.changes[c]
	if !known {
		if paths = h.Changed(Parent(c), c.ID); h.err == nil {
			h.changes[c] = paths
		}
	}
	return paths
}

// Changed returns the sorted paths of the files that differ between two commits.
func (h *History) Changed(from, to string) []string {
	paths := h.appendChanged(nil, "", h.top(from), h.top(to))
	slices.Sort(paths)
	return paths
}

func (h *History) appendChanged(paths []string, name string, a, b git.Entry) []string {
	if a == b {
		return paths
	}
	if a.Mode != 0 && a.Mode != git.Folder || b.Mode != 0 && b.Mode != git.Folder {
		paths = append(paths, name)
	}
	for left, right := h.list(a), h.list(b); len(left)+len(right) > 0; {
		var old, changed git.Entry
		switch {
		case len(right) == 0 || len(left) > 0 && left[0].Path < right[0].Path:
			old, left = left[0], left[1:]
		case len(left) == 0 || right[0].Path < left[0].Path:
			changed, right = right[0], right[1:]
		default:
			old, changed, left, right = left[0], right[0], left[1:], right[1:]
		}
		if old != changed {
			paths = h.appendChanged(paths, path.Join(name, cmp.Or(old.Path, changed.Path)), old, changed)
		}
	}
	return paths
}

func (h *History) top(commit string) git.Entry {
	if c := h.byID[commit]; c != nil {
		return c.Top
	} else if commit == "" {
		return git.Entry{}
	}
	top, err := h.Repo.Top(commit)
	if err != nil {
		h.err = cmp.Or(h.err, err)
		return git.Entry{}
	}
	return top
}

func (h *History) list(folder git.Entry) []git.Entry {
	const entrySize = 80 // bytes, with the name
	if folder.Mode != git.Folder {
		return nil
	}
	entries, known := h.folders[folder.ID]
	if !known {
		var err error
		if entries, err = h.objects.List(folder.ID); err != nil {
			h.err = cmp.Or(h.err, err)
			return nil
		}
		slices.SortFunc(entries, func(a, b git.Entry) int { return strings.Compare(a.Path, b.Path) })
		h.folders[folder.ID] = entries
		h.size += entrySize * len(entries)
	}
	return entries
}
