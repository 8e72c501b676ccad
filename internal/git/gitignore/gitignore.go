// Package gitignore says which paths git ignores. go-git's matcher re-includes
// files below an ignored folder, and git does not.
package gitignore

import (
	"cmp"
	"slices"
	"strings"
)

// A Source returns a .gitignore by path in one state of the tree, or nil.
type Source func(path string) ([]byte, error)

// A Matcher says whether git would ignore a path in any of several states of the
// tree. It reads a .gitignore only when a question needs it.
type Matcher struct {
	states []*folder
	err    error
}

// A folder holds one folder's rules in one state.
type folder struct {
	source   Source
	parent   *folder
	names    []string // the folder's path
	rules    []rule
	excluded bool
	children map[string]*folder // nil until the rules are read
}

// New returns a matcher for these states of one tree.
func New(sources ...Source) *Matcher {
	m := &Matcher{}
	for _, source := range sources {
		m.states = append(m.states, &folder{source: source})
	}
	return m
}

// Err returns the first failure to read a .gitignore.
func (m *Matcher) Err() error { return m.err }

// Ignores takes a clean, slash-separated path from the top of the tree.
func (m *Matcher) Ignores(path string, isFolder bool) bool {
	names := strings.Split(path, "/")
	for _, dir := range m.states {
		for depth := 1; depth < len(names) && !dir.excluded; depth++ {
			dir = m.enter(dir, names[:depth])
		}
		if dir.excluded || m.excludes(dir, names, isFolder) {
			return true
		}
	}
	return false
}

func (m *Matcher) enter(dir *folder, names []string) *folder {
	name := names[len(names)-1]
	if dir.children[name] == nil {
		excluded := m.excludes(dir, names, true)
		dir.children[name] = &folder{source: dir.source, parent: dir, names: names, excluded: excluded}
	}
	return dir.children[name]
}

// excludes judges an entry of dir: the last rule that matches in the nearest
// .gitignore decides.
func (m *Matcher) excludes(dir *folder, names []string, isFolder bool) bool {
	if dir.children == nil {
		text, err := dir.source(strings.TrimPrefix(strings.Join(dir.names, "/")+"/.gitignore", "/"))
		dir.rules, dir.children, m.err = parseRules(string(text)), map[string]*folder{}, cmp.Or(m.err, err)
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
