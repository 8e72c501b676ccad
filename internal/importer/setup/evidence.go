package setup

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/importer/scrub"
	"replaybench/internal/toolcall"
	"replaybench/internal/toolcall/shell"
)

// root is how fixtures spell the repository's folder. Workflows are read as if they ran there too.
const root = scrub.Root

var (
	// untrusted matches a script that depends on what we cannot see, or wants more rights than setup has.
	untrusted  = regexp.MustCompile(`\$\{\{|\bsudo\b|\b(?:curl|wget)\b[^\n]*\|\s*\S*(?:sh|python[\d.]*)\b|[<$]\(\s*(?:curl|wget)\b`)
	expression = regexp.MustCompile(`\$\{\{.*?\}\}`)
	testWord   = regexp.MustCompile(`^(?:pytest|unittest|tox|nox|vitest|jest|mocha|gotestsum|nextest|coverage)$|(?:^|[/:_-])tests?(?:$|[:_-]|\.sh$)`)
)

// installsIn returns the install commands of a script that starts in dir, under root.
func installsIn(script, dir string) (found []install) {
	if untrusted.MatchString(script) {
		return nil
	}
	for _, c := range shell.Parse(script, dir) {
		in, ok := reduce(c)
		if !ok {
			continue
		}
		if in.dir, ok = strings.CutPrefix(in.dir+"/", root+"/"); ok {
			if in.dir = path.Clean(in.dir); !c.Certain {
				in.packages = nil
			}
			found = append(found, in)
		}
	}
	return found
}

type (
	workflow struct {
		Defaults struct{ Run step }
		Jobs     map[string]job
	}
	job struct {
		Defaults struct{ Run step }
		Steps    []step
	}
	step struct {
		Run, If string
		Dir     string `yaml:"working-directory"`
	}
)

// fromWorkflows returns the installs of the GitHub jobs that run tests.
func (t *tree) fromWorkflows() (found []install) {
	for _, name := range t.paths {
		var w workflow
		if ext := path.Ext(name); path.Dir(name) != ".github/workflows" || ext != ".yml" && ext != ".yaml" || yaml.Unmarshal(t.read(".", name), &w) != nil {
			continue
		}
		for _, id := range slices.Sorted(maps.Keys(w.Jobs)) {
			for _, in := range w.Jobs[id].installs(w.Defaults.Run.Dir) {
				in.weight, in.from = byWorkflow, name
				found = append(found, in)
			}
		}
	}
	return found
}

func (j job) installs(defaultDir string) (found []install) {
	if !slices.ContainsFunc(j.Steps, step.tests) {
		return nil
	}
	for _, s := range j.Steps {
		dir := cmp.Or(s.Dir, j.Defaults.Run.Dir, defaultDir)
		if strings.Contains(dir, "$") {
			continue
		}
		for _, in := range installsIn(s.Run, shell.Resolve(root, dir)) {
			// A package that only some runs need may not exist for this system.
			if s.If != "" {
				in.packages = nil
			}
			found = append(found, in)
		}
	}
	return found
}

func (s step) tests() bool {
	return slices.ContainsFunc(shell.Parse(expression.ReplaceAllString(s.Run, "x"), root), func(c shell.Command) bool {
		c = c.Launched()
		if in, ok := reduce(c); ok && in.family != golang && in.family != rust {
			return in.family == maven || in.family == gradle
		}
		return !slices.Contains([]string{"test", "[", "echo", "mkdir", "ruff", "mypy", "black", "flake8"}, c.Program()) &&
			slices.ContainsFunc(c.Texts(), testWord.MatchString)
	})
}

// refused matches an installer's complaint, since a pipe hides its exit code.
var refused = regexp.MustCompile(`(?mi)^\s*(?:error:|×)|command not found`)

// fromSessions returns the installs that the cases' sessions ran. It leaves out a
// package that any case's work adds to the project, since that is part of an answer.
func fromSessions(cases []*fixtures.Fixture) (found []install) {
	added := map[string]bool{}
	for _, f := range cases {
		maps.Copy(added, addedNames(f.Final.Diff))
	}
	for _, f := range cases {
		for _, call := range callsOf(f.Session) {
			for _, in := range installsIn(call.Command, shell.Resolve(call.Home, cmp.Or(call.Dir, "."))) {
				failed := call.Outcome != session.Succeeded || refused.MatchString(call.Output)
				// A Java build's install is its test run, which may well have been red.
				if failed && in.family != maven && in.family != gradle {
					continue
				}
				in.packages = slices.DeleteFunc(in.packages, func(spec string) bool { return added[packageName(spec)] })
				in.weight, in.from = bySession, "a recorded session"
				found = append(found, in)
			}
		}
	}
	return found
}

func callsOf(s *session.Session) (calls []toolcall.Call) {
	if s == nil {
		return nil
	}
	for _, turn := range s.Turns() {
		calls = append(calls, toolcall.Walk(&turn, cmp.Or(s.Dir, root), nil)...)
	}
	return calls
}

var dependencyFile = regexp.MustCompile(`(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|\.lock|requirements.*\.(?:txt|in))"?\s*$`)

// addedNames returns the words in the lines that a diff adds to Python's lists of dependencies.
func addedNames(diff []byte) map[string]bool {
	names, listsThem := map[string]bool{}, false
	for line := range strings.Lines(string(diff)) {
		if strings.HasPrefix(line, "+++ ") {
			listsThem = dependencyFile.MatchString(line)
		} else if listsThem && strings.HasPrefix(line, "+") {
			for _, word := range nameInSpec.FindAllString(line, -1) {
				names[packageName(word)] = true
			}
		}
	}
	return names
}
