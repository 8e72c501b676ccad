package setup

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"
)

// manifests gives the files that make a folder a project of each family.
var manifests = [][]string{
	golang: {"go.work", "go.mod"},
	node:   {"package.json"},
	python: slices.Concat([]string{"pyproject.toml", "setup.py"}, requirementFiles),
	rust:   {"Cargo.toml"},
	maven:  {"pom.xml"},
	gradle: {"settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle"},
}

// locks gives the files that pin a project's dependencies. In a folder with two
// of one family, the first counts.
var locks = []struct {
	name    string
	family  family
	manager string
}{
	{"go.work", golang, "go"}, {"go.mod", golang, "go"},
	{"pnpm-lock.yaml", node, "pnpm"}, {"yarn.lock", node, "yarn"}, {"bun.lock", node, "bun"}, {"bun.lockb", node, "bun"},
	{"package-lock.json", node, "npm"}, {"npm-shrinkwrap.json", node, "npm"},
	{"uv.lock", python, "uv"}, {"poetry.lock", python, "poetry"},
	{"Cargo.lock", rust, "cargo"},
}

var notProjects = []string{"docs", "examples", "fixtures", "__fixtures__", "node_modules", "testdata", "vendor"}

// manifest returns the name of the file that makes dir a project, or "".
func (t *tree) manifest(f family, dir string) string {
	for _, name := range manifests[f] {
		if t.has(dir, name) {
			return name
		}
	}
	return ""
}

// fromFiles returns the projects with a lock file at any depth, and those without
// one that are at the top.
func (t *tree) fromFiles() (found []install) {
	for _, dir := range t.folders() {
		for _, lock := range locks {
			if t.has(dir, lock.name) && t.manifest(lock.family, dir) != "" && t.workspaceOf(lock.family, dir) == dir {
				found = append(found, install{family: lock.family, dir: dir, manager: lock.manager, weight: byLock, from: path.Join(dir, lock.name)})
			}
		}
		for f := range family(len(manifests)) {
			if name := t.manifest(f, dir); name != "" && t.isTop(f, dir) {
				found = append(found, install{family: f, dir: dir, manager: t.likelyManager(f, dir), weight: byManifest, from: path.Join(dir, name)})
			}
		}
	}
	return found
}

// folders returns the folders with files in them that may be the repository's own projects.
func (t *tree) folders() (dirs []string) {
	for _, name := range t.paths {
		dirs = append(dirs, path.Dir(name))
	}
	slices.Sort(dirs)
	return slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool {
		return dir != "." && slices.ContainsFunc(strings.Split(dir, "/"), func(part string) bool {
			return strings.HasPrefix(part, ".") || slices.Contains(notProjects, part)
		})
	})
}

// isTop reports whether dir is the root, or a folder in a root that has no such
// project. A Java build below any project is most often an app's Android side,
// which its tests do not need.
func (t *tree) isTop(f family, dir string) bool {
	for other := range family(len(manifests)) {
		if dir != "." && (other == f || f == maven || f == gradle) && t.manifest(other, ".") != "" {
			return false
		}
	}
	return !strings.Contains(dir, "/")
}

// likelyManager returns the package manager that a project's manifest points to.
func (t *tree) likelyManager(f family, dir string) string {
	switch f {
	case node:
		name, _, _ := strings.Cut(gjson.GetBytes(t.read(dir, "package.json"), "packageManager").Str, "@")
		if name == "pnpm" || name == "yarn" || name == "bun" {
			return name
		} else if t.has(dir, "pnpm-workspace.yaml") {
			return "pnpm"
		}
	case python:
		if tools := t.pyproject(dir).Tool; tools.UV != nil {
			return "uv"
		} else if tools.Poetry != nil {
			return "poetry"
		}
	case maven, gradle:
		if wrapper := map[family]string{maven: "./mvnw", gradle: "./gradlew"}[f]; t.has(dir, wrapper) {
			return wrapper
		}
	}
	return []string{golang: "go", node: "npm", python: "pip", rust: "cargo", maven: "mvn", gradle: "gradle"}[f]
}

// workspaceOf returns the folder of the workspace that dir is a member of, or else dir.
func (t *tree) workspaceOf(f family, dir string) string {
	for root := dir; root != "."; {
		root = path.Dir(root)
		inside := strings.TrimPrefix(dir, root+"/")
		matches := func(pattern string) bool { return doublestar.MatchUnvalidated(path.Clean(pattern), inside) }
		if w := t.workspace(f, root); slices.ContainsFunc(w.Members, matches) && !slices.ContainsFunc(w.Exclude, matches) {
			return t.workspaceOf(f, root)
		}
	}
	return dir
}

// A workspace gives its member folders as patterns.
type workspace struct{ Members, Exclude []string }

func (t *tree) workspace(f family, dir string) (w workspace) {
	switch f {
	case golang:
		if work, err := modfile.ParseWork("go.work", t.read(dir, "go.work"), nil); err == nil {
			for _, use := range work.Use {
				w.Members = append(w.Members, use.Path)
			}
		}
	case node:
		return t.nodeWorkspace(dir)
	case python:
		if uv := t.pyproject(dir).Tool.UV; uv != nil {
			return uv.Workspace
		}
	case rust:
		var cargo struct{ Workspace workspace }
		t.decode(dir, "Cargo.toml", &cargo)
		return cargo.Workspace
	case maven, gradle:
		// A folder with a wrapper of its own is a build of its own.
		if t.manifest(f, dir) != "" {
			w.Members = []string{"**"}
			for _, name := range t.paths {
				if base := path.Base(name); base == "mvnw" || base == "gradlew" {
					w.Exclude = append(w.Exclude, strings.TrimPrefix(path.Dir(name), dir+"/"))
				}
			}
		}
	}
	return w
}

func (t *tree) nodeWorkspace(dir string) (w workspace) {
	var pnpm struct{ Packages []string }
	_ = yaml.Unmarshal(t.read(dir, "pnpm-workspace.yaml"), &pnpm) // A broken file lists no members.
	listed := gjson.GetBytes(t.read(dir, "package.json"), "workspaces")
	if listed.IsObject() {
		listed = listed.Get("packages")
	}
	for _, member := range listed.Array() {
		pnpm.Packages = append(pnpm.Packages, member.Str)
	}
	for _, pattern := range pnpm.Packages {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			w.Exclude = append(w.Exclude, excluded)
		} else {
			w.Members = append(w.Members, pattern)
		}
	}
	return w
}
