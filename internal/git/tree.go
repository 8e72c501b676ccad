package git

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/internal/git/patch"
)

// Folder is the mode of a tree inside another.
const Folder patch.Mode = 0o40000

// An Entry is a file, a symlink or a submodule in a commit.
type Entry struct {
	Path string
	Mode patch.Mode
	ID   plumbing.Hash
}

// A Snapshot is a commit without the content of its files.
type Snapshot struct {
	Commit  plumbing.Hash            // zero for the empty tree
	Files   []Entry                  // in no stated order
	Objects map[plumbing.Hash]Object // the commit and its trees
}

// Snapshot lists a commit. The commit "" is the empty tree.
func (r *Repo) Snapshot(commit string) (*Snapshot, error) {
	s := &Snapshot{Objects: map[plumbing.Hash]Object{}}
	if commit == "" {
		return s, nil
	}
	id, object, err := r.commit(commit)
	if err != nil {
		return nil, err
	}
	s.Commit, s.Objects[id] = id, object
	// One read for each level of folders bounds the processes of the fallback.
	for level := []Entry{{ID: firstHeader(object)}}; len(level) > 0; {
		trees, err := r.Objects(idsOf(level))
		if err != nil {
			return nil, err
		}
		var below []Entry
		for _, dir := range level {
			s.Objects[dir.ID] = trees[dir.ID]
			entries, err := r.parseTree(dir, trees[dir.ID])
			if err != nil {
				return nil, err
			}
			for _, e := range entries {
				if e.Mode == Folder {
					below = append(below, e)
				} else {
					s.Files = append(s.Files, e)
				}
			}
		}
		level = below
	}
	return s, nil
}

// idsOf returns the objects that entries stand for. Those of submodules are in
// other repositories.
func idsOf(entries []Entry) []plumbing.Hash {
	ids := make([]plumbing.Hash, 0, len(entries))
	for _, e := range entries {
		if e.Mode != patch.Submodule {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

// parseTree stands in for go-git's, which refuses names with a tab or a newline.
func (r *Repo) parseTree(dir Entry, tree Object) ([]Entry, error) {
	prefix := ""
	if dir.Path != "" {
		prefix = dir.Path + "/"
	}
	const usualEntry = 40 // bytes
	entries := make([]Entry, 0, len(tree.Data)/usualEntry)
	for data := string(tree.Data); len(data) > 0; {
		header, rest, _ := strings.Cut(data, "\x00")
		octal, name, _ := strings.Cut(header, " ")
		mode, err := strconv.ParseUint(octal, 8, 32)
		if err != nil || tree.Type != plumbing.TreeObject || len(name) == 0 || len(rest) < len(dir.ID) {
			return nil, fmt.Errorf(`%s: tree %s is damaged; run "git fsck"`, r.root, dir.ID)
		}
		entries = append(entries, Entry{prefix + name, canonical(patch.Mode(mode)), plumbing.Hash([]byte(rest[:len(dir.ID)]))})
		data = rest[len(dir.ID):]
	}
	return entries, nil
}

// canonical maps the modes that early versions of git wrote, such as 100664.
func canonical(mode patch.Mode) patch.Mode {
	switch kind := mode &^ 0o7777; {
	case kind == Folder || kind == patch.Symlink || kind == patch.Submodule:
		return kind
	case mode&0o100 != 0:
		return patch.Executable
	default:
		return patch.Regular
	}
}
