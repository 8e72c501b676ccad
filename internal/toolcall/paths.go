package toolcall

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// Clean spells a recorded path, which may be from Windows, with slashes.
func Clean(file string) string { return path.Clean(strings.ReplaceAll(file, `\`, "/")) }

// IsAbs reports whether a clean path starts at a root, a drive or a home.
func IsAbs(file string) bool {
	return strings.HasPrefix(file, "/") || strings.HasPrefix(file, "~/") || len(file) > 2 && file[1:3] == ":/"
}

// locate returns the clean path of a file that is named in dir.
func locate(dir, file string) string {
	if file = Clean(file); IsAbs(file) {
		return file
	}
	return path.Join(dir, file)
}

// Shorten makes the paths of both sides relative to their working folders. A
// turn does not name its folder, so that is taken to be the one which best
// lines its absolute paths up with the known relative ones, or else with the
// other side's.
func Shorten(original, replay [][]Act, known []string) {
	relative := map[string]bool{}
	for _, file := range known {
		relative[file] = true
	}
	a, b := absolute(original, relative), absolute(replay, relative)
	rootA, rootB := bestRoot(a, relative), bestRoot(b, relative)
	strip(original, cmp.Or(rootA, bestRoot(a, endings(b, rootB))))
	strip(replay, cmp.Or(rootB, bestRoot(b, endings(a, rootA))))
}

// absolute returns the absolute paths, and adds the others to relative.
func absolute(turns [][]Act, relative map[string]bool) []string {
	found := map[string]bool{}
	for _, acts := range turns {
		for _, act := range acts {
			if act.onFile() && IsAbs(act.Target) {
				found[act.Target] = true
			} else if act.onFile() {
				relative[act.Target] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

// cuts calls visit with each way to split a path into a folder and the rest.
func cuts(file string, visit func(root, rest string)) {
	for i := 1; i < len(file); i++ {
		if file[i] == '/' {
			visit(file[:i+1], file[i+1:])
		}
	}
}

// endings returns the paths relative to root or, without one, to any folder.
func endings(files []string, root string) map[string]bool {
	rests := map[string]bool{}
	for _, file := range files {
		cuts(file, func(folder, rest string) {
			if root == "" || folder == root {
				rests[rest] = true
			}
		})
	}
	return rests
}

func bestRoot(files []string, relative map[string]bool) string {
	votes := map[string]int{}
	for _, file := range files {
		cuts(file, func(root, rest string) {
			if relative[rest] {
				votes[root]++
			}
		})
	}
	best := ""
	for root, n := range votes {
		if cmp.Or(cmp.Compare(votes[best], n), cmp.Compare(len(root), len(best)), cmp.Compare(root, best)) < 0 {
			best = root
		}
	}
	return best
}

func strip(turns [][]Act, root string) {
	for _, acts := range turns {
		for i, act := range acts {
			if act.onFile() {
				acts[i].Target = strings.TrimPrefix(act.Target, root)
			}
		}
	}
}
