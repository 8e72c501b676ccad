package logs

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"replaybench/fixtures/formats"
	"replaybench/internal/disk"
	"replaybench/internal/git"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
)

// An owner tells a repository's logs from all the others, mostly by their start alone.
type owner struct {
	repo   *git.Repo
	roots  []string
	origin string
	// hashes holds the names that Gemini CLI gives the roots.
	hashes map[string]bool
	// places remembers what each folder is to the repository.
	places map[string]place
	// history is nil until a log must be compared with it.
	history *history.History
}

// A place is what a folder is to the repository.
type place int

const (
	// ours is in one of its work trees.
	ours place = iota + 1
	// above holds one of them.
	above
	// anothers is in another project.
	anothers
	// unclaimed is in no repository, as a removed work tree is.
	unclaimed
)

func newOwner(repo *git.Repo) *owner {
	o := &owner{repo: repo, roots: repo.WorkTrees(), origin: project(repo.Origin()), hashes: map[string]bool{}, places: map[string]place{}}
	for _, root := range o.roots {
		o.hashes[fmt.Sprintf("%x", sha256.Sum256([]byte(root)))] = true
	}
	return o
}

func (o *owner) close() {
	if o.history != nil {
		o.history.Close()
	}
}

var placeField = regexp.MustCompile(`"(cwd|repository_url|projectHash)": ?("(?:[^"\\]|\\.)*")`)

func (o *owner) owns(path string) bool {
	const enough = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, enough))
	var at place
	otherOrigin := false
	for _, field := range placeField.FindAllSubmatch(start, 2) {
		switch name, value := string(field[1]), gjson.ParseBytes(field[2]).Str; {
		case name == "cwd" && o.placeOf(value) == ours, name == "projectHash" && o.hashes[value]:
			return true
		case name == "cwd":
			at = cmp.Or(at, o.placeOf(value))
		case name == "repository_url" && o.origin != "":
			if project(value) == o.origin {
				return true
			}
			otherOrigin = true
		}
	}
	return at != anothers && (at == above || !otherOrigin) && o.ownsByContent(path)
}

// ownsByContent reads a whole log, and goes by what its session did.
func (o *owner) ownsByContent(path string) bool {
	s, err := formats.Read(path)
	if err != nil {
		return false
	}
	at := o.placeOf(s.Dir)
	if at == ours || at == anothers {
		return at == ours
	}
	if o.history == nil {
		if o.history, err = history.Load(o.repo); err != nil {
			return false
		}
	}
	o.history.Forget()
	t := trace.Of(s, o.history)
	if slices.ContainsFunc(t.Steps(1, len(t.Turns)), o.changesOurs) {
		return true
	}
	return at == unclaimed && s.Dir != "" && o.wasWorkTree(s.Dir, s.Branch, t)
}

// changesOurs reports whether a step changes a file in a work tree of the repository.
func (o *owner) changesOurs(s trace.Step) bool {
	return s.Changes() && slices.ContainsFunc(s.Paths(), func(name string) bool { return o.placeOf(filepath.Dir(filepath.Join(s.WorkTree, name))) == ours })
}

// wasWorkTree reports whether a folder that is in no repository now was one of our work trees.
// Names alone may be another project's, so the session's edits must be of our files too.
func (o *owner) wasWorkTree(dir, branch string, t *trace.Trace) bool {
	if layouts := trace.Layouts(dir); len(layouts) > 0 {
		named := slices.ContainsFunc(layouts, func(l trace.Layout) bool { return slices.ContainsFunc(append(slices.Clip(o.roots), o.origin), l.Of) })
		return named && (t.Fits() || t.Committed(o.history))
	}
	// The default branch is checked out in the main checkout, and so in no other.
	if branch == "main" || branch == "master" {
		return false
	}
	named := slices.ContainsFunc(o.roots, func(root string) bool {
		return regexp.MustCompile(`/` + regexp.QuoteMeta(filepath.Base(root)) + `[/._-]`).MatchString(dir)
	})
	return branch != "" && named && t.Fits() || t.Committed(o.history)
}

func (o *owner) placeOf(dir string) place {
	if o.places[dir] == 0 {
		o.places[dir] = o.locate(dir)
	}
	return o.places[dir]
}

func (o *owner) locate(dir string) place {
	if !filepath.IsAbs(dir) {
		return unclaimed
	}
	dir = resolved(filepath.Clean(dir))
	// A repository inside ours, such as a submodule, has sessions of its own.
	top := dir
	for top != filepath.Dir(top) && !slices.Contains(o.roots, top) && !disk.Exists(top, ".git") {
		top = filepath.Dir(top)
	}
	holdsOurs := func(dir string) bool {
		return slices.ContainsFunc(o.roots, func(root string) bool { return disk.Within(root, dir) })
	}
	switch {
	case slices.Contains(o.roots, top):
		return ours
	case holdsOurs(dir):
		return above
	// A repository of dotfiles in the home folder does not own all that lay there.
	case disk.Exists(top, ".git") && (disk.Exists(dir) || !holdsOurs(top)):
		return anothers
	case slices.ContainsFunc(trace.Layouts(dir), func(l trace.Layout) bool { return slices.Contains(o.roots, l.Project) }):
		return ours
	}
	return unclaimed
}

// resolved follows the links in as much of a path as still exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	} else if path == filepath.Dir(path) {
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

var beforeHost = regexp.MustCompile(`^(?:\w+://)?(?:[^@/]*@)?`)

// project returns what a repository's addresses for ssh and https have in common.
func project(url string) string {
	url = strings.TrimSuffix(strings.TrimSuffix(beforeHost.ReplaceAllString(url, ""), "/"), ".git")
	return strings.ToLower(strings.Replace(url, ":", "/", 1))
}
