package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"replaybench/internal/disk"
)

// ownReleases returns the copies of a work tree's own project in the package
// caches, less those that it depends on. A later release holds the answer.
func (h *host) ownReleases(work string) (paths []string) {
	for _, pattern := range append(h.goReleases(work), h.cargoReleases(work)...) {
		found, _ := filepath.Glob(pattern.glob)
		for _, path := range found {
			if version := pattern.version(filepath.Base(path)); !pattern.needed(version) {
				paths = append(paths, resolve(path, nil))
			}
		}
	}
	return paths
}

// A releasePattern finds the releases of one package in one place.
type releasePattern struct {
	glob    string
	version func(name string) string
	needed  func(version string) bool
}

func (h *host) goReleases(work string) []releasePattern {
	name := modfile.ModulePath(projectFile(work, "go.mod"))
	escaped, err := module.EscapePath(name)
	if err != nil || h.goModules == "" {
		return nil
	}
	sums := "\n" + string(projectFile(work, "go.sum"))
	needed := func(version string) bool { return strings.Contains(sums, "\n"+name+" "+version+" ") }
	return []releasePattern{
		{filepath.Join(h.goModules, escaped+"@*"), func(dir string) string { return dir[strings.LastIndex(dir, "@")+1:] }, needed},
		{filepath.Join(h.goModules, "cache/download", escaped, "@v/*.zip"), func(zip string) string { return strings.TrimSuffix(zip, ".zip") }, needed},
	}
}

func (h *host) cargoReleases(work string) (patterns []releasePattern) {
	var lock struct {
		Package []struct{ Name, Version, Source string }
	}
	var manifest struct{ Package struct{ Name string } }
	// A file that does not parse names no package, and cargo will say what is wrong.
	_ = toml.Unmarshal(projectFile(work, "Cargo.lock"), &lock)
	_ = toml.Unmarshal(projectFile(work, "Cargo.toml"), &manifest)
	own, fetched := map[string]bool{manifest.Package.Name: true}, map[string]bool{}
	for _, p := range lock.Package {
		own[p.Name], fetched[p.Name+"-"+p.Version] = own[p.Name] || p.Source == "", p.Source != ""
	}
	for name, isOwn := range own {
		if isOwn && name != "" {
			patterns = append(patterns, releasePattern{
				glob:    filepath.Join(h.cargoHome(), "registry/*/*", name+"-[0-9]*.[0-9]*"),
				version: func(crate string) string { return strings.TrimSuffix(crate, ".crate") },
				needed:  func(release string) bool { return fetched[release] },
			})
		}
	}
	return patterns
}

// projectFile reads a plain file of a work tree, where a trial may have put a pipe or a link.
func projectFile(work, name string) []byte {
	path := filepath.Join(work, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := disk.Read(path, disk.LargestSettings)
	return data
}
