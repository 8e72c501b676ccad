package worktree

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"

	"replaybench/internal/disk"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// Start names the files that a trial starts from.
type Start struct {
	Repo *git.Repo // may be nil if Base is ""
	Base string    // a commit, or "" for the empty tree
	Diff []byte    // from Base to the starting files
	// Hide lists files and folders, relative to the repository, that are in
	// neither the tree nor its git objects. Diff, Set and Restore pass over them.
	Hide []string
	// BareSubmodules leaves their folders empty, for a setup that fetches them itself.
	BareSubmodules bool
}

type startKey struct {
	repo *git.Repo
	sum  [sha256.Size]byte
}

func (s Start) key() startKey {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %t", s.Base, s.Hide, s.BareSubmodules)
	h.Write(s.Diff)
	return startKey{s.Repo, [sha256.Size]byte(h.Sum(nil))}
}

// An origin is a Start worked out. It is shared, and never changes once made.
type origin struct {
	key    startKey
	hide   []string
	files  map[string]item // the starting files
	hidden map[string]item
	sorted func() []string // the paths of files

	commit  plumbing.Hash
	objects map[plumbing.Hash]git.Object // all that is not read from the repository on demand
	packs   []pack
	layout  map[string]item // every file and folder of a fresh tree, but for the index

	submodules map[string]item
	// attributes is nil unless some file is converted as it is checked out.
	attributes []gitattributes.MatchAttribute
	// elsewhere reads the content that is in no git object of the repository's.
	elsewhere map[plumbing.Hash]func() ([]byte, error)
	lacks     []string
}

func newOrigin(from Start, key startKey) (*origin, error) {
	base, err := from.Repo.Snapshot(from.Base)
	if err != nil {
		return nil, err
	}
	o := &origin{
		key: key, files: make(map[string]item, len(base.Files)), hidden: map[string]item{},
		objects: map[plumbing.Hash]git.Object{}, submodules: map[string]item{}, elsewhere: map[plumbing.Hash]func() ([]byte, error){},
	}
	for _, name := range from.Hide {
		name = path.Clean(name)
		if name == "." || path.IsAbs(name) || disk.Within(name, "..") {
			return nil, fmt.Errorf("cannot hide %q: give a path below the top of the repository", name)
		}
		o.hide = append(o.hide, name)
	}
	slices.Sort(o.hide)
	for _, e := range base.Files {
		if err := patch.CheckPath(e.Path); err != nil {
			return nil, fmt.Errorf("commit %s cannot be checked out: %w", base.Commit, err)
		}
		o.files[e.Path] = item{mode: e.Mode, id: e.ID}
	}
	changes, err := o.apply(from.Diff)
	if err != nil {
		return nil, fmt.Errorf("making the starting files: %w", err)
	}
	for _, c := range changes {
		if delete(o.files, c.Path); c.New != nil {
			o.files[c.Path] = itemOf(c.New)
			o.add(plumbing.BlobObject, c.New.Data)
		}
	}
	for name, it := range o.files {
		if o.hides(name) {
			o.hidden[name] = it
			delete(o.files, name)
		} else if it.mode == patch.Submodule {
			o.submodules[name] = it
		}
	}
	o.sorted = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(o.files)) })

	tags := from.Repo.TagsAt(base.Commit)
	olderTags := len(tags) > 0 && tags[len(tags)-1].Behind > 0
	if from.Base != "" && len(changes) == 0 && len(o.hidden) == 0 && !olderTags {
		o.commit, o.objects = base.Commit, base.Objects
	}
	if err := o.readAttributes(); err != nil {
		return nil, err
	}
	return o, o.layOut(o.makeHistory(tags), from.BareSubmodules)
}

// hides reports whether Start.Hide covers a path.
func (o *origin) hides(name string) bool {
	for len(o.hide) > 0 && name != "." {
		if _, found := slices.BinarySearch(o.hide, name); found {
			return true
		}
		name = parentOf(name)
	}
	return false
}

// parentOf is path.Dir for a path that is already clean.
func parentOf(name string) string {
	if i := strings.LastIndexByte(name, '/'); i >= 0 {
		return name[:i]
	}
	return "."
}
