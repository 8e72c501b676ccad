package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"replaybench/internal/disk"
)

// grant opens a file, or a folder and all in it.
type grant struct {
	path       string
	dir, write bool
}

// view is the part of the file system that a command gets. Of the grants and
// hidden paths that enclose a file, the innermost decides. No path has a symlink in it.
type view struct {
	grants []grant
	hidden []string
	links  map[string]string // the symlinks on the way to grants, with their targets
}

func (v view) clone() view {
	return view{slices.Clone(v.grants), slices.Clone(v.hidden), maps.Clone(v.links)}
}

// grant opens path, if it exists and lies outside deny.
func (v *view) grant(path string, write bool, deny []string) {
	info, err := os.Stat(path)
	if path == "" || err != nil {
		return
	}
	path = resolve(path, v.links)
	if _, denied := enclosing(deny, path); denied || !write && v.shows(path) {
		return
	}
	v.grants = slices.DeleteFunc(v.grants, func(g grant) bool {
		return g.path == path || !g.write && disk.Within(g.path, path)
	})
	v.grants = append(v.grants, grant{path, info.IsDir(), write})
}

// hide closes those of paths that lie in a grant.
func (v *view) hide(paths []string) {
	for _, path := range paths {
		if v.shows(path) {
			v.hidden = append(v.hidden, path)
		}
	}
}

func (v view) shows(path string) bool {
	innermost := -1
	for _, g := range v.grants {
		if disk.Within(path, g.path) {
			innermost = max(innermost, len(g.path))
		}
	}
	return innermost >= 0 && !slices.ContainsFunc(v.hidden, func(hidden string) bool {
		return disk.Within(path, hidden) && len(hidden) >= innermost
	})
}

func enclosing(dirs []string, path string) (string, bool) {
	for _, dir := range dirs {
		if disk.Within(path, dir) {
			return dir, true
		}
	}
	return "", false
}

// outermost drops the paths that lie in another.
func outermost(paths []string) []string {
	// With a slash added, a folder sorts directly before all that is in it.
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(a+"/", b+"/") })
	var kept []string
	for _, path := range paths {
		if len(kept) == 0 || !disk.Within(path, kept[len(kept)-1]) {
			kept = append(kept, path)
		}
	}
	return kept
}

// resolve makes path absolute and follows its symlinks as far as it exists,
// noting them in links unless that is nil.
func resolve(path string, links map[string]string) string {
	const maxLinks = 40
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	resolved, rest := "/", strings.Split(path, "/")
	for followed := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || followed == maxLinks {
			resolved = next
			continue
		}
		followed++
		if links != nil {
			links[next] = target
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved
}
