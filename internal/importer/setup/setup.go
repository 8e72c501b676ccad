// Package setup guesses how a repository fetches what its tests need, from its CI
// workflows, its lock files and the commands that its sessions ran.
//
// No command is copied from that evidence. It only picks a package manager, a
// folder and a few allowlisted options, and the command is written here.
package setup

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"replaybench/fixtures"
)

// A Command is one entry of a suite's setup. It runs from the repository's root,
// and does nothing at a commit that lacks the project which it installs.
type Command struct {
	Run string
	// From names the evidence for it, on one line.
	From string
}

// Runs returns the text of each command.
func Runs(commands []Command) (runs []string) {
	for _, c := range commands {
		runs = append(runs, c.Run)
	}
	return runs
}

// A family is the package managers that can stand in for each other.
type family int

const (
	golang family = iota
	node
	python
	rust
	maven
	gradle
)

// weight says whose word counts where two sources name different package managers.
type weight int

const (
	byManifest weight = iota + 1
	bySession
	byLock
	byWorkflow
)

// An install is one piece of evidence that a project needs installing, and how.
type install struct {
	family family
	dir    string
	// manager is empty if the evidence does not tell, as with "pip install pytest".
	manager string
	// options are flags for the manager, each with its value: "--extra test".
	options []string
	// For pip: files of requirements, local projects with their extras, and names in the index.
	requirements, locals, packages []string

	weight weight
	from   string
}

// Guess returns the likely setup of a tree, given the cases that it is to serve.
func Guess(files Files, cases ...*fixtures.Fixture) (commands []Command) {
	t := newTree(files)
	type key struct {
		family family
		dir    string
	}
	projects := map[key][]install{}
	ran := slices.Concat(t.fromWorkflows(), fromSessions(cases))
	for _, in := range slices.Concat(ran, t.fromFiles()) {
		if in, ok := t.place(in); ok {
			projects[key{in.family, in.dir}] = append(projects[key{in.family, in.dir}], in)
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(projects), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.family, b.family), cmp.Compare(a.dir, b.dir))
	}) {
		if k.family == python && k.dir != "." && installsFolder(projects[key{python, "."}], k.dir) {
			continue
		}
		evidence := projects[k]
		slices.SortStableFunc(evidence, func(a, b install) int { return cmp.Compare(b.weight, a.weight) })
		p := t.merge(evidence)
		for _, run := range t.commands(p, evidence) {
			commands = append(commands, Command{Run: run, From: p.from})
		}
	}
	return commands
}

// place moves an install to the folder of the project that it belongs to, and
// reports whether the tree has that project.
func (t *tree) place(in install) (install, bool) {
	ranIn := in.dir
	for in.dir != "." && t.manifest(in.family, in.dir) == "" {
		in.dir = path.Dir(in.dir)
	}
	in.dir = t.workspaceOf(in.family, in.dir)
	if in.family == python {
		return t.placePython(in, ranIn)
	}
	// A wrapper such as ./mvnw is in the folder that it was called in.
	if strings.HasPrefix(in.manager, "./") && !t.has(in.dir, in.manager) {
		return in, false
	}
	return in, t.manifest(in.family, in.dir) != ""
}

// merge makes one install of all the evidence for a project, weightiest first. The
// first to name a manager picks it, and all that agree add their options.
func (t *tree) merge(evidence []install) install {
	p := install{family: evidence[0].family, dir: evidence[0].dir}
	if at := slices.IndexFunc(evidence, func(in install) bool { return in.manager != "" }); at >= 0 {
		p.manager, p.weight = evidence[at].manager, evidence[at].weight
	}
	var sources []string
	for _, in := range evidence {
		before := len(p.options) + len(p.requirements) + len(p.locals) + len(p.packages)
		if in.manager == p.manager || p.family == maven || p.family == gradle {
			p.options = union(p.options, in.options)
		}
		if in.manager == p.manager || isPip(in.manager) && isPip(p.manager) {
			p.requirements, p.locals = union(p.requirements, in.requirements), union(p.locals, in.locals)
		}
		p.packages = union(p.packages, in.packages)
		if in.manager == p.manager && sources == nil || len(p.options)+len(p.requirements)+len(p.locals)+len(p.packages) > before {
			sources = union(sources, []string{in.from})
		}
	}
	p.from = strings.Join(sources, " and ")
	return p
}

// union returns list with those of more that it lacks.
func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
