package worktree

import (
	"cmp"
	"slices"
	"strings"

	"replaybench/internal/patch"
)

// maxIgnoreBytes is the size past which a .gitignore that a trial wrote is not read.
const maxIgnoreBytes = 1 << 20

// An ignoreSource returns a .gitignore by path in one state of the tree, or nil.
type ignoreSource func(path string) ([]byte, error)

func (o *origin) ignoreFile(path string) ([]byte, error) {
	if o.hides(path) {
		return nil, nil
	}
	f, err := o.file(path)
	return ignoreText(f), err
}

// ignoreText takes a symlink for absent, as git does.
func ignoreText(f *patch.File) []byte {
	if f == nil || !plain(f.Mode) {
		return nil
	}
	return f.Data
}

func plain(mode patch.Mode) bool { return mode == patch.Regular || mode == patch.Executable }

func (d *disk) ignoreFile(path string) ([]byte, error) {
	if st, err := d.stamp(path); err == nil && plain(st.gitMode()) && st.size <= maxIgnoreBytes {
		return d.read(path, st)
	}
	return nil, nil
}

// An ignorer says whether git would ignore a path in any of several states of
// the tree. It reads a .gitignore only when a question needs it. go-git's
// matcher re-includes files below an ignored folder, so it is not used.
type ignorer struct {
	states []*ignoreFolder
	err    error // the first failure to read rules
}

// An ignoreFolder holds one folder's rules in one state.
type ignoreFolder struct {
	source   ignoreSource
	parent   *ignoreFolder
	names    []string // the folder's path
	rules    []rule
	excluded bool
	children map[string]*ignoreFolder // nil until the rules are read
}

func newIgnorer(sources ...ignoreSource) *ignorer {
	g := &ignorer{}
	for _, source := range sources {
		g.states = append(g.states, &ignoreFolder{source: source})
	}
	return g
}

func (g *ignorer) ignores(path string, isFolder bool) bool {
	names := strings.Split(path, "/")
	for _, dir := range g.states {
		for depth := 1; depth < len(names) && !dir.excluded; depth++ {
			dir = g.enter(dir, names[:depth])
		}
		if dir.excluded || g.excludes(dir, names, isFolder) {
			return true
		}
	}
	return false
}

func (g *ignorer) enter(dir *ignoreFolder, names []string) *ignoreFolder {
	name := names[len(names)-1]
	if dir.children[name] == nil {
		excluded := g.excludes(dir, names, true)
		dir.children[name] = &ignoreFolder{source: dir.source, parent: dir, names: names, excluded: excluded}
	}
	return dir.children[name]
}

// excludes judges an entry of dir: the last rule that matches in the nearest
// .gitignore decides.
func (g *ignorer) excludes(dir *ignoreFolder, names []string, isFolder bool) bool {
	if dir.children == nil {
		text, err := dir.source(strings.TrimPrefix(strings.Join(dir.names, "/")+"/.gitignore", "/"))
		dir.rules, dir.children, g.err = parseRules(string(text)), map[string]*ignoreFolder{}, cmp.Or(g.err, err)
	}
	for ; dir != nil; dir = dir.parent {
		for _, r := range slices.Backward(dir.rules) {
			if r.matches(names[len(dir.names):], isFolder) {
				return !r.negated
			}
		}
	}
	return false
}
