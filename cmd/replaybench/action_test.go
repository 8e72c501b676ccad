package main

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"replaybench/cmd/replaybench/internal/scaffold"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

// checkout is the root of this repository.
var checkout, _ = filepath.Abs(filepath.Join("..", ".."))

type step struct {
	ID, Name, If, Uses, Run string
	With, Env               map[string]string
}

func decodeYAML(t *testing.T, text string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

// A job executes the Action's shell steps as GitHub's runner would.
type job struct {
	*project
	// values holds what each ${{ expression }} stands for.
	values map[string]string
}

var (
	expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)
	comparison = regexp.MustCompile(`^(\S+) ([!=])= '(.*)'$`)
)

func (j job) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(match string) string { return j.values[expression.FindStringSubmatch(match)[1]] })
}

// use runs the Action for one step of a workflow, and returns its exit code.
func (j job) use(caller step) int {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}
	decodeYAML(j.t, testenv.Read(j.t, checkout, "action.yml"), &action)
	for name, input := range action.Inputs {
		value, given := caller.With[name]
		if !given {
			value = input.Default
		}
		j.values["inputs."+name] = j.expand(value)
	}
	for _, s := range action.Runs.Steps {
		if test := comparison.FindStringSubmatch(s.If); s.Run == "" || test != nil && (j.values[test[1]] == test[3]) != (test[2] == "=") {
			continue
		}
		if code := j.shell(s, caller.Env); code != 0 {
			return code
		}
	}
	return 0
}

func (j job) shell(s step, inherited map[string]string) int {
	outputs := j.t.TempDir()
	testenv.Write(j.t, outputs, map[string]string{"outputs": ""})
	cmd := exec.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
	cmd.Dir, cmd.Env = j.dir, append(slices.Clone(j.env), "GITHUB_OUTPUT="+filepath.Join(outputs, "outputs"))
	for _, env := range []map[string]string{inherited, s.Env} {
		for name, value := range env {
			cmd.Env = append(cmd.Env, name+"="+j.expand(value))
		}
	}
	if all := strings.Join(cmd.Env, "\n"); strings.Contains(all, scripted.Key) && strings.Contains(all, j.values["github.token"]) {
		j.t.Errorf("the model's key and the token meet in the step %q", s.Name)
	}
	// An expression inside a script would let an input inject commands.
	lacks(j.t, s.Run, "${{")
	log, _ := cmd.CombinedOutput()
	j.t.Logf("%s:\n%.1500s", s.Name, log)
	for line := range strings.Lines(testenv.Read(j.t, outputs, "outputs")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		j.values["steps."+s.ID+".outputs."+name] = value
	}
	return cmd.ProcessState.ExitCode()
}

func testTheWorkflowAndTheAction(t *testing.T, f *forge) {
	t.Helper()
	testenv.Program(t, "bwrap")
	p := manyCases(t, 5)
	p.suite("models: [openai-chat/old]")
	p.exits(0, "init", "--action", "./")
	testenv.Git(t, p.dir, "update-ref", "refs/remotes/origin/main", testenv.Commit(t, p.dir, nil))
	testenv.Git(t, p.dir, "checkout", "-qb", "upgrade")
	p.suite("models: [openai-chat/new]")
	testenv.Commit(t, p.dir, nil)

	scratch, keyless := t.TempDir(), p.env
	server := p.serveFate(func(model string, c, _ int) record.Outcome { return passIf(model == "old" || c != 2) })
	testenv.Write(t, scratch, map[string]string{"event.json": fmt.Sprintf(`{"pull_request":{"number":1,"head":{"sha":%q}}}`, f.headSHA)})
	p.env = slices.Concat(keyless, []string{
		"OPENAI_BASE_URL=" + server.URL + "/v1", "CI=true", "RUNNER_OS=Linux", "RUNNER_TEMP=" + scratch, "GITHUB_ACTION_PATH=" + checkout,
		"GITHUB_API_URL=" + f.api, "GITHUB_REPOSITORY=team/app", "GITHUB_EVENT_PATH=" + filepath.Join(scratch, "event.json"),
		"GITHUB_STEP_SUMMARY=" + filepath.Join(scratch, "summary"),
	})
	j := job{p, map[string]string{"github.base_ref": "main", "github.token": f.token, "secrets.OPENAI_API_KEY": scripted.Key}}

	var workflow struct {
		Jobs map[string]struct{ Steps []step }
	}
	decodeYAML(t, p.read(scaffold.WorkflowFile), &workflow)
	var codes []int
	for _, s := range workflow.Jobs["replay"].Steps {
		if s.Uses == "./" && (len(codes) == 0 || strings.HasPrefix(s.If, "always()")) {
			codes = append(codes, j.use(s))
		}
	}
	if !slices.Equal(codes, []int{1, 0}) || j.values["steps.publish.outputs.verdict"] != "regressed" || f.state() != "failure" {
		t.Errorf("exit codes %v, outputs %v, status %s", codes, j.values, f.state())
	}
	for _, text := range []string{f.onlyComment(), testenv.Read(t, scratch, "summary")} {
		contains(t, text, "1 of 5 cases regressed on `openai-chat/new`", "against `openai-chat/old`", "--only c02", "--model openai-chat/new --baseline-ref origin/main")
	}

	for _, shard := range []string{"1", "2"} {
		j.use(step{With: map[string]string{"out": "shards/" + shard, "args": "--model recorded\n--shard " + shard + "/2"}})
	}
	if code := j.use(step{With: map[string]string{"command": "report", "paths": "shards/*", "out": "merged"}}); code != 0 || len(p.open("merged").Cases) != 5 {
		t.Errorf("merging shards exits %d", code)
	}
}

func TestEveryWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	actionlint := testenv.Program(t, "actionlint")
	definition := testenv.Read(t, checkout, "action.yml")
	files := map[string]string{"action.yml": definition, ".replaybench/action/action.yml": definition}
	shipped, _ := filepath.Glob(filepath.Join(checkout, ".github", "workflows", "*"))
	for _, path := range shipped {
		files[".github/workflows/"+filepath.Base(path)] = testenv.Read(t, path)
	}
	for i, action := range []string{"", "./", "some-team/replaybench@v1"} {
		workflow, err := scaffold.Workflow(action)
		if err != nil {
			t.Fatal(err)
		}
		files[fmt.Sprintf(".github/workflows/written-%d.yml", i)] = string(workflow)
	}
	if files[scaffold.WorkflowFile] != files[".github/workflows/written-1.yml"] {
		t.Errorf(`%s is not what "replaybench init --action ./" writes`, scaffold.WorkflowFile)
	}
	for i, block := range blocks(testenv.Read(t, checkout, "docs", "github.md"), "yaml") {
		// As a local action, its inputs are checked too.
		files[fmt.Sprintf(".github/workflows/documented-%d.yml", i)] = strings.ReplaceAll(block, "OWNER/NAME@REF", "./")
	}
	if files[".github/workflows/documented-2.yml"] == "" {
		t.Errorf("the documented workflows were not found: %v", slices.Collect(maps.Keys(files)))
	}
	p := newProject(t, files)
	lint := exec.Command(actionlint)
	lint.Dir, lint.Env = p.dir, p.env
	if out, err := lint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
