package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/rebuild"
	"replaybench/internal/importer/scrub"
	"replaybench/internal/redact"
)

// addDiffs gives a fixture its trees, or says why they must not be written.
func (j *job) addDiffs(f *fixtures.Fixture, s rebuild.Segment, replayed []int, cleaner *scrub.Cleaner) (skip string) {
	tree := func(from *history.Tree, to rebuild.Files) fixtures.Tree {
		if !to.Known() {
			return fixtures.Tree{Trust: fixtures.Unknown}
		}
		changes := worthKeeping(from.Changes(to.Tree))
		diff := patch.Format(changes)
		if len(diff) > disk.LargestDiff {
			skip = cmp.Or(skip, fmt.Sprintf("a diff of its files takes %d MiB, and the limit is %d", len(diff)>>20, disk.LargestDiff>>20))
		}
		if skip == "" {
			skip = leak(changes, cleaner)
		}
		return fixtures.Tree{Diff: diff, Trust: to.Trust}
	}
	f.Start, f.Final = tree(j.history.Tree(f.Base), s.Start), tree(s.Start.Tree, s.Final)
	f.Turns = map[int]fixtures.Tree{}
	for i, turn := range replayed[:len(replayed)-1] {
		f.Turns[s.First+i] = tree(s.Start.Tree, s.After[turn])
	}
	f.Turns[s.First+len(replayed)-1] = f.Final
	return skip
}

// worthKeeping leaves out fixtures and runs: each import would carry all earlier ones.
func worthKeeping(changes []patch.Change) []patch.Change {
	folders := []string{".replaybench/"}
	for _, c := range changes {
		if path.Base(c.Path) == layout.Manifest && c.New != nil && strings.Contains(string(c.New.Data), "replaybench/fixture/") {
			folders = append(folders, path.Dir(c.Path)+"/")
		}
	}
	return slices.DeleteFunc(changes, func(c patch.Change) bool {
		return slices.ContainsFunc(folders, func(dir string) bool { return strings.HasPrefix(c.Path, dir) })
	})
}

func pathsOf(changes []patch.Change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths
}

// leak names the first secret that a diff of these changes would hold. It cannot
// be masked, since the diff would then lead to other files.
func leak(changes []patch.Change, cleaner *scrub.Cleaner) string {
	for _, c := range changes {
		var text strings.Builder
		for line := range strings.Lines(string(patch.Format([]patch.Change{c}))) {
			text.WriteString(line[1:])
		}
		if c.New.Binary() || c.Old.Binary() {
			text.Reset()
			for _, side := range []*patch.File{c.Old, c.New} {
				if side != nil {
					text.Write(side.Data)
				}
			}
		}
		if kind := cleaner.Secret(text.String(), !redact.Exempt(c.Path)); kind != "" {
			return fmt.Sprintf("its diff of %s holds what looks like a secret (%s)", c.Path, kind)
		}
	}
	return ""
}
