package suites

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/internal/git"
)

// Inspect is [Load] for a look at the cases, and not for a run. A fixture that is
// broken is no error, and is listed under its suite's Broken.
//
// A path may also be a fixture's folder, or a folder of those. Such fixtures come
// last, in one suite that has no name and the default settings.
func Inspect(paths ...string) ([]*Suite, error) {
	var suitePaths []string
	var loose []folder
	for _, path := range paths {
		found := fixturesAt(path)
		if len(found) == 0 {
			suitePaths = append(suitePaths, path)
		}
		for _, each := range found {
			if !slices.ContainsFunc(loose, func(other folder) bool { return other.name == each.name && disk.Same(other.dir, each.dir) }) {
				loose = append(loose, each)
			}
		}
	}
	all, err := load(suitePaths, inspecting)
	if err != nil || len(loose) == 0 {
		return all, err
	}
	return append(all, looseSuite(loose)), nil
}

// HoldsSuites reports whether a folder has a file that [Load] would read.
func HoldsSuites(dir string) bool {
	_, err := findFiles([]string{dir})
	return err == nil
}

// HoldsFixtures reports whether [Inspect] would take a path for a fixture, or a folder of them.
func HoldsFixtures(path string) bool { return len(fixturesAt(path)) > 0 }

// fixturesAt returns the fixture at a path, or those in a folder that holds no suite.
func fixturesAt(path string) (found []folder) {
	if filepath.Base(path) == layout.Manifest && disk.Exists(path) {
		path = filepath.Dir(path)
	}
	if isFixture(path) {
		return []folder{newFolder(path, path)}
	}
	if HoldsSuites(path) {
		return nil
	}
	// What cannot be read is reported when it is tried as a suite.
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if dir := filepath.Join(path, entry.Name()); entry.Name()[0] != '.' && isFixture(dir) {
			found = append(found, newFolder(dir, dir))
		}
	}
	return found
}

// looseSuite loads fixtures that no suite names. Each is proved in the repository
// that holds it. Outside any, only a suite could say where its commit is.
func looseSuite(folders []folder) *Suite {
	s := &Suite{Settings: defaultSettings(), Models: []Model{{Name: Recorded, Engine: Recorded}}}
	byParent := map[string][]folder{}
	for _, each := range folders {
		parent := filepath.Dir(absolute(each.dir))
		byParent[parent] = append(byParent[parent], each)
	}
	for _, parent := range slices.Sorted(maps.Keys(byParent)) {
		repo, _ := git.Open(parent)
		loadFolders(byParent[parent], repo, false)
		for _, each := range byParent[parent] {
			s.add(each)
		}
	}
	return s
}
