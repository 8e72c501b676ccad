package setup

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var requirementFiles = []string{
	"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "requirements/dev.txt",
	"requirements-test.txt", "requirements_test.txt", "test-requirements.txt", "requirements/test.txt",
}

type pyproject struct {
	Project *struct {
		Name   string
		Extras map[string]any `toml:"optional-dependencies"`
	}
	BuildSystem map[string]any `toml:"build-system"`
	Groups      map[string]any `toml:"dependency-groups"`
	Tool        struct {
		UV     *struct{ Workspace workspace }
		Poetry *struct{ Extras, Group map[string]any }
	}
}

func (t *tree) pyproject(dir string) (p pyproject) {
	t.decode(dir, "pyproject.toml", &p)
	return p
}

// Environments returns the folders, nearest first, whose .venv may hold the packages
// of the Python code at a path. The root is not among them: its .venv is always on PATH.
func Environments(files Files, name string) (dirs []string) {
	t := newTree(files)
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if t.manifest(python, dir) != "" && t.workspaceOf(python, dir) == dir {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func isPip(manager string) bool { return manager == "pip" || manager == "uv pip" }

var nameInSpec = regexp.MustCompile(`[A-Za-z0-9][\w.-]*`)

// packageName returns the name in a requirement, spelled as an index compares it.
func packageName(spec string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(nameInSpec.FindString(spec)))
}

// placePython spells an install's paths from its project's folder, and drops what the tree lacks.
func (t *tree) placePython(in install, ranIn string) (install, bool) {
	if !isPip(in.manager) {
		return in, t.has(in.dir, "pyproject.toml")
	}
	present := func(specs []string, inside ...string) (found []string) {
		for _, spec := range specs {
			name, _, _ := strings.Cut(spec, "[")
			from, err := filepath.Rel(in.dir, path.Join(ranIn, name))
			if err == nil && slices.ContainsFunc(inside, func(file string) bool { return t.has(path.Join(ranIn, name), file) }) {
				found = append(found, filepath.ToSlash(from)+spec[len(name):])
			}
		}
		return found
	}
	in.requirements, in.locals = present(in.requirements, "."), present(in.locals, "pyproject.toml", "setup.py")
	// A release of the project itself may hold a case's answer.
	if own := t.pyproject(in.dir).Project; own != nil {
		in.packages = slices.DeleteFunc(in.packages, func(spec string) bool { return packageName(spec) == packageName(own.Name) })
	}
	if in.weight != byManifest && len(in.requirements)+len(in.locals)+len(in.options) == 0 {
		in.manager = ""
	}
	return in, in.manager != "" || len(in.packages) > 0
}

// installsFolder reports whether pip is told to install the project in dir, which
// then needs no environment of its own.
func installsFolder(evidence []install, dir string) bool {
	return slices.ContainsFunc(evidence, func(in install) bool {
		return slices.ContainsFunc(slices.Concat(in.requirements, in.locals), func(spec string) bool {
			name, _, _ := strings.Cut(spec, "[")
			return strings.HasPrefix(name+"/", dir+"/")
		})
	})
}

// forTests returns the names of those extras or groups that tests usually need.
func forTests(prefix string, defined map[string]any) (names []string) {
	for _, name := range []string{"dev", "test", "tests", "testing"} {
		if defined[name] != nil {
			names = append(names, prefix+name)
		}
	}
	return names
}

// pythonCommands fill the .venv in the project's folder.
func (t *tree) pythonCommands(p install) []string {
	project := t.pyproject(p.dir)
	var extras map[string]any
	if project.Project != nil {
		extras = project.Project.Extras
	}
	// A workflow says all that tests need. Without one, the names are the best hint.
	guess := p.weight != byWorkflow
	var command, add string
	switch p.manager {
	case "uv":
		command, add = "uv sync", "uv pip install --quiet"
		if uv := project.Tool.UV; uv != nil && uv.Workspace.Members != nil {
			command += " --all-packages"
		}
		if guess {
			delete(project.Groups, "dev") // uv installs it unasked.
			p.options = union(p.options, slices.Concat(forTests("--extra ", extras), forTests("--group ", project.Groups)))
		}
	case "poetry":
		command, add = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install", ".venv/bin/python -m pip install --quiet"
		if guess {
			p.options = union(p.options, forTests("--extras ", extras))
		}
		if own := project.Tool.Poetry; guess && own != nil {
			p.options = union(p.options, slices.Concat(forTests("--extras ", own.Extras), forTests("--with ", own.Group)))
		}
	default:
		if guess {
			t.guessPip(&p, project, forTests("", extras))
		}
		return t.pipCommands(p)
	}
	commands := []string{ifPresent(p.dir, "pyproject.toml", withFallback(command, p))}
	if !slices.ContainsFunc([]string{"pyproject.toml", "uv.lock", "poetry.lock"}, func(name string) bool {
		return strings.Contains(string(t.read(p.dir, name)), "pytest")
	}) {
		p.packages = union(p.packages, []string{"pytest"})
	}
	if p.packages != nil {
		commands = append(commands, ifPresent(p.dir, ".venv", words(add, quoteAll(p.packages)...)))
	}
	return commands
}

// withFallback adds the options to a command of uv's or Poetry's. Both refuse an extra or
// a group that an older commit lacks, so the command is then run without the named ones.
func withFallback(command string, p install) string {
	if slices.Contains(p.options, "--all-extras") {
		p.take("--extra", "--extras", "-E")
	}
	if slices.Contains(p.options, "--all-groups") {
		p.take("--group", "--with")
	}
	full := words(command, p.options...)
	if p.take("--extra", "--extras", "-E", "--group", "--with") == nil {
		return full
	}
	return full + " || " + words(command, p.options...)
}

// guessPip adds what the project's own files list.
func (t *tree) guessPip(p *install, project pyproject, extras []string) {
	for _, name := range requirementFiles {
		if t.has(p.dir, name) {
			p.requirements = union(p.requirements, []string{name})
		}
	}
	p.options = union(p.options, forTests("--group ", project.Groups))
	// An application often has a pyproject.toml for its tools' settings, and cannot be built.
	if project.BuildSystem != nil || t.has(p.dir, "setup.py") || project.Project != nil && p.requirements == nil {
		local := "."
		if extras != nil {
			local += "[" + strings.Join(extras, ",") + "]"
		}
		p.locals = union(p.locals, []string{local})
	}
}

func (t *tree) pipCommands(p install) []string {
	create, add := "python3 -m venv .venv", ".venv/bin/pip install --quiet"
	if p.manager == "uv pip" {
		create, add = "uv venv --allow-existing", "uv pip install --quiet"
	}
	groups, first := p.take("--group"), union([]string{"pytest"}, p.packages)
	if groups != nil && p.manager != "uv pip" {
		first = append(first, "pip>=25.1") // The first to know groups.
	}
	commands := []string{create + " && " + words(add, quoteAll(first)...)}
	if p.dir != "." {
		commands[0] = ifPresent(p.dir, ".", commands[0])
	}
	for _, name := range p.requirements {
		commands = append(commands, ifPresent(p.dir, name, add+" -r "+quote(name)))
	}
	// Always editable, so that a trial tests its own code and not a copy.
	for _, spec := range p.locals {
		dir, _, _ := strings.Cut(spec, "[")
		manifest := "pyproject.toml"
		if t.has(path.Join(p.dir, dir), "setup.py") {
			manifest = "setup.py"
		}
		if !strings.HasPrefix(spec, ".") {
			spec = "./" + spec
		}
		commands = append(commands, ifPresent(p.dir, path.Join(dir, manifest), add+" -e "+quote(spec)))
	}
	for _, group := range groups {
		defined := "sed -n '/^.dependency-groups/,/^\\[/p' pyproject.toml | grep -q " + quote("^"+group+" *=")
		commands = append(commands, ifPresent(p.dir, "pyproject.toml", "if "+defined+"; then "+add+" --group "+quote(group)+"; fi"))
	}
	return commands
}

func quoteAll(list []string) (quoted []string) {
	for _, word := range list {
		quoted = append(quoted, quote(word))
	}
	return quoted
}
