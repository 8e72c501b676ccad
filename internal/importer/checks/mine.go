// Package checks finds a case's checks among the commands that its recording
// ran, makes them fair to other solutions, and tries them.
package checks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"replaybench/internal/importer/history"
	"replaybench/internal/importer/setup"
	"replaybench/internal/importer/trace"
)

// A Choice is commands that test the same thing, best first. The first that works
// becomes a check.
type Choice []string

// mostChecks bounds the time that every trial spends on mined checks.
const mostChecks = 3

// Mine returns the build and test commands of these steps, in their bare form.
// It leaves out targets that the result lacks, and folders without a changed file.
func Mine(steps []trace.Step, result *history.Tree, changed []string) []Choice {
	var found []bare
	for _, step := range slices.Backward(steps) {
		if step.Command == nil {
			continue
		}
		b, ok := reduce(*step.Command)
		if !ok || !b.locate(result, changed) {
			continue
		}
		at := slices.IndexFunc(found, func(other bare) bool { return other.dir == b.dir && slices.Equal(other.words, b.words) })
		switch {
		case at < 0:
			found = append(found, b)
		case len(b.targets) == 0 || len(found[at].targets) == 0:
			found[at].targets = nil
		default:
			found[at].targets = append(found[at].targets, b.targets...)
		}
	}
	if b, ok := unwrapped(found, result, changed); ok {
		found = append(found, b)
	}
	slices.SortStableFunc(found, func(a, b bare) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), a.narrowness()-b.narrowness(), len(a.words)-len(b.words))
	})

	var choices []Choice
	var groups []string
	for _, b := range found {
		b.findEnvironments(result)
		at := slices.Index(groups, b.family+" "+b.dir)
		// A task runner only wraps one of the other commands.
		if at < 0 && len(groups) > 0 && (b.family == "task" || strings.HasPrefix(groups[0], "task ")) {
			at = 0
		}
		if at < 0 {
			at, groups, choices = len(groups), append(groups, b.family+" "+b.dir), append(choices, nil)
		}
		choices[at] = append(choices[at], b.String())
	}
	return choices[:min(len(choices), mostChecks)]
}

// narrowness puts a run of some of Bun's test files behind the project's own test script.
func (b bare) narrowness() int {
	if b.family == "node" {
		return min(1, len(b.targets))
	}
	return 0
}

// findEnvironments points Python tests at the project that they are in, if they are all in one.
func (b *bare) findEnvironments(result *history.Tree) {
	if b.family != "python" {
		return
	}
	shared := b.dir
	for i, target := range b.targets {
		if target = path.Join(b.dir, target); i == 0 {
			shared = target
		}
		for shared != "." && !strings.HasPrefix(target+"/", shared+"/") {
			shared = path.Dir(shared)
		}
	}
	b.environments = setup.Environments(result, shared)
}

// unwrapped returns the Go tests of the changed packages, where the recording
// tested only through a task runner, which this machine may lack.
func unwrapped(found []bare, result *history.Tree, changed []string) (b bare, ok bool) {
	b = bare{family: "go", rank: wrapped, dir: ".", words: []string{"go", "test"}}
	for _, name := range changed {
		if dir := "./" + path.Dir(name); path.Ext(name) == ".go" && result.File(name) != nil && isInside(dir) && !strings.Contains(dir, "/testdata") {
			b.targets = append(b.targets, strings.TrimSuffix(dir, "/."))
		}
	}
	direct := slices.ContainsFunc(found, func(other bare) bool { return other.family == "go" && other.rank < wrapped })
	runner := slices.ContainsFunc(found, func(other bare) bool { return other.family == "task" && other.rank == wrapped })
	return b, runner && !direct && b.targets != nil && result.File("go.mod") != nil
}

// locate moves a Go command to the top of its module, drops the targets that are
// gone, and reports whether the command still bears on a changed file.
func (b *bare) locate(result *history.Tree, changed []string) bool {
	named := len(b.targets)
	b.targets = slices.DeleteFunc(b.targets, func(target string) bool {
		name := path.Join(b.dir, strings.TrimSuffix(target, "..."))
		return result.File(name) == nil && !result.HasFolder(name)
	})
	for b.family == "go" && b.dir != "." && result.File(b.dir+"/go.mod") == nil {
		for i, target := range b.targets {
			b.targets[i] = "./" + path.Join(path.Base(b.dir), target)
		}
		b.dir = path.Dir(b.dir)
	}
	if b.family == "script" && result.File(path.Join(b.dir, b.words[len(b.words)-1])) == nil {
		return false
	}
	if b.family == "java" && strings.HasPrefix(b.words[0], "./") && result.File(path.Join(b.dir, b.words[0])) == nil {
		return false
	}
	return (named == 0 || len(b.targets) > 0) &&
		slices.ContainsFunc(changed, func(name string) bool { return b.dir == "." || strings.HasPrefix(name, b.dir+"/") })
}

func (b bare) String() string {
	targets := slices.DeleteFunc(sortedSet(b.targets), func(target string) bool {
		return slices.ContainsFunc(b.targets, func(wider string) bool {
			dir, isTree := strings.CutSuffix(wider, "...")
			// To pytest, a folder stands for all that is in it.
			if b.family == "python" {
				dir, isTree = wider+"/", true
			}
			return isTree && wider != target && strings.HasPrefix(target+"/", dir)
		})
	})
	command := strings.Join(slices.Concat(b.words, targets), " ")
	if b.dir != "." {
		command = "cd ./" + b.dir + " && " + command
	}
	if len(b.environments) > 0 {
		command = `export PATH="$PWD/` + strings.Join(b.environments, "/.venv/bin:$PWD/") + `/.venv/bin:$PATH" && ` + command
	}
	return command
}
