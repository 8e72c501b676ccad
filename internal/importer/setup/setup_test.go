package setup

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

type files = map[string]string

// empty returns empty files with these names, beside those of more.
func empty(names string, more files) files {
	if more == nil {
		more = files{}
	}
	for name := range strings.FieldsSeq(names) {
		more[name] = ""
	}
	return more
}

func guess(t *testing.T, tree files, cases ...*fixtures.Fixture) []Command {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, tree)
	return Guess(Checkout(dir), cases...)
}

var guard = regexp.MustCompile(`^if \[ -e .*? \]; then (.*); fi$`)

// expect compares the commands, less their guards, with the lines of want.
func expect(t *testing.T, commands []Command, want string) {
	t.Helper()
	var got []string
	for _, c := range commands {
		got = append(got, guard.ReplaceAllString(c.Run, "$1"))
	}
	if diff := cmp.Diff(want, strings.Join(got, "\n")); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

const (
	venv       = "python3 -m venv .venv && .venv/bin/pip install --quiet pytest"
	pip        = "\n.venv/bin/pip install --quiet "
	poetry     = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"
	withPytest = "[project]\nname = 'app'\ndependencies = ['pytest']\n"
)

func TestGuessFromFiles(t *testing.T) {
	for name, c := range map[string]struct {
		tree files
		want string
	}{
		"no project":         {empty("README.md", nil), ""},
		"locks at any depth": {empty("package.json bun.lock a/b/package.json a/b/yarn.lock c/d/go.mod", nil), "cd ./c/d; go mod download\nbun install --no-save\ncd ./a/b; yarn install"},
		"not the project's own": {
			empty("testdata/go.mod a/examples/x/go.mod fixtures/go.mod vendor/go.mod node_modules/x/go.mod .cache/go.mod out/go.mod sub/.git sub/go.mod", files{".gitignore": "out/\n"}), "",
		},
		"no lock below a project": {empty("package.json tools/package.json android/build.gradle a/b/Cargo.toml", nil), "npm install --no-save"},
		"a space in a folder":     {files{"my app/Cargo.toml": ""}, "cd './my app'; cargo fetch"},
		"a declared manager":      {files{"package.json": `{"packageManager": "pnpm@9.0.0"}`}, "pnpm install"},
		"go workspace":            {empty("a/go.mod b/go.mod", files{"go.work": "use ./a\n"}), "go mod download\ncd ./b; go mod download"},
		"npm workspace":           {empty("p/a/package.json p/a/package-lock.json", files{"package.json": `{"workspaces": ["p/*"]}`}), "npm install --no-save"},
		"pnpm workspace": {
			empty("package.json p/a/package.json p/a/yarn.lock p/b/package.json p/b/yarn.lock", files{"pnpm-workspace.yaml": "packages: ['p/*', '!p/b']"}),
			"pnpm install\ncd ./p/b; yarn install",
		},
		"cargo workspace": {empty("a/Cargo.toml a/Cargo.lock", files{"Cargo.toml": "[workspace]\nmembers = ['a']"}), "cargo fetch"},
		"uv workspace with no lock": {
			empty("libs/a/pyproject.toml", files{"pyproject.toml": withPytest + "[tool.uv.workspace]\nmembers = ['libs/*']"}), "uv sync --all-packages",
		},
		"uv extras and groups": {
			empty("uv.lock", files{"pyproject.toml": "[project.optional-dependencies]\ntest = ['pytest']\ngpu = []\n[dependency-groups]\ndev = []\ntests = []"}),
			"uv sync --extra test --group tests || uv sync",
		},
		"uv with no pytest": {empty("api/uv.lock api/pyproject.toml", nil), "cd ./api; uv sync\ncd ./api; uv pip install --quiet pytest"},
		"poetry":            {files{"pyproject.toml": "[tool.poetry.group.test.dependencies]\npytest = '*'"}, poetry + " --with test || " + poetry},
		"pip extras":        {files{"pyproject.toml": withPytest + "[project.optional-dependencies]\ntest = []"}, venv + pip + "-e '.[test]'"},
		"pip groups": {
			files{"pyproject.toml": "[dependency-groups]\ntest = []"},
			venv + ` 'pip>=25.1'` + "\n" + `if sed -n '/^.dependency-groups/,/^\[/p' pyproject.toml | grep -q '^test *='; then .venv/bin/pip install --quiet --group test; fi`,
		},
		"an application": {
			empty("requirements.txt requirements-dev.txt", files{"pyproject.toml": "[tool.ruff]"}), venv + pip + "-r requirements.txt" + pip + "-r requirements-dev.txt",
		},
		"maven":  {empty("pom.xml mvnw core/pom.xml", nil), "./mvnw -B -q test -Dmaven.test.failure.ignore=true || ./mvnw -B -q dependency:go-offline"},
		"gradle": {empty("settings.gradle app/build.gradle", nil), "gradle --no-daemon --continue test || gradle --no-daemon classes"},
		"broken files": {
			files{"package.json": "{", "Cargo.toml": "[", "go.work": "use (", ".github/workflows/a.yml": "jobs: ["}, "go mod download\nnpm install --no-save\ncargo fetch",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, guess(t, c.tree), c.want) })
	}
}

func TestGuessFromWorkflow(t *testing.T) {
	job := func(steps string) string { return "jobs: {a: {steps: [" + steps + ", {run: make test}]}}" }
	const inWeb = "cd ./x/web; pnpm install"
	for name, c := range map[string]struct{ workflow, want string }{
		"cd":                {job("{run: cd x/web && pnpm i --frozen-lockfile}"), inWeb},
		"working-directory": {job("{run: pnpm install, working-directory: x/web}"), inWeb},
		"an option":         {job("{run: pnpm -C x/web install --ignore-scripts}"), inWeb + " --ignore-scripts"},
		"job defaults":      {"jobs: {a: {defaults: {run: {working-directory: x/web}}, steps: [{run: pnpm install}, {run: 'pnpm test ${{ x.y }}'}]}}", inWeb},
		"workflow defaults": {"defaults: {run: {working-directory: x/web}}\n" + job("{run: pnpm install}"), inWeb},
		"uv":                {job("{run: cd x/api && uv sync --locked --all-extras --extra a}"), "cd ./x/api; uv sync --all-extras"},
		"uv run":            {job("{run: uv run --directory x/api --group ci pytest -x}"), "cd ./x/api; uv sync --group ci || uv sync"},
		"poetry":            {job("{run: pip install poetry}, {run: poetry -C x/api install -n -E pg}"), "cd ./x/api; " + poetry + " -E pg || " + poetry},
		"pip": {
			job(`{run: "python -m pip install -U pip 'cov>=5' -r x/api/reqs.txt -r gone.txt './x/api[pg]'"}, {run: pip install winonly, if: windows}`),
			venv + " 'cov>=5'" + pip + "-r x/api/reqs.txt" + pip + "-e './x/api[pg]'",
		},
		"a job that does not test": {"jobs: {a: {steps: [{run: cd x/web && pnpm install}, {run: test -f a && ruff check tests}]}}", ""},
		"an expression":            {job(`{run: "cd x/web && pnpm install && echo ${{ a }}"}, {run: pip install a, working-directory: "${{ a }}"}`), ""},
		"sudo":                     {job("{run: sudo pip install a}"), ""},
		"a piped download":         {job("{run: curl example.test | bash; pip install a}"), ""},
		"another index":            {job("{run: pip install --index-url https://example.test private}"), ""},
		"no install":               {job("{run: cd x/web; npm install -g a; pnpm add b; ./install.sh; pip install git+https://example.test/a $B}"), ""},
		"a value that is a script": {job(`{run: "cd x/api; uv sync --extra 'a;b'"}`), ""},
		"outside the repository":   {job("{run: cd ../x/web && pnpm install; cd /tmp; pip install a}"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			tree := empty("x/web/package.json x/api/reqs.txt", files{"x/api/pyproject.toml": withPytest, ".github/workflows/ci.yml": c.workflow})
			expect(t, guess(t, tree), c.want)
		})
	}
}

// recorded returns a case whose session ran a command, and whose work is diff.
func recorded(command string, outcome session.Outcome, output, diff string) *fixtures.Fixture {
	return &fixtures.Fixture{Final: fixtures.Tree{Diff: []byte(diff)}, Session: &session.Session{Dir: root, Events: []session.Event{
		{Seq: 1, Kind: session.KindPrompt, Turn: "1", Text: "Go."},
		{Seq: 2, Kind: session.KindCall, Turn: "1", ID: "c", Action: session.ActionRun, Command: command},
		{Seq: 3, Kind: session.KindResult, Turn: "1", ID: "c", Outcome: outcome, Text: output},
	}}}
}

func ran(command string) *fixtures.Fixture { return recorded(command, session.Succeeded, "", "") }

func TestGuessFromSessions(t *testing.T) {
	uv := empty("uv.lock", files{"pyproject.toml": withPytest})
	const adds = "+++ b/pyproject.toml\n+  'new-dep>=1',\n+++ b/a.py\n+import helper\n"
	for name, c := range map[string]struct {
		tree  files
		cases []*fixtures.Fixture
		want  string
	}{
		"a folder with no lock": {empty("a/b/package.json", nil), []*fixtures.Fixture{ran("cd /repo/a/b && bun install 2>&1 | tail")}, "cd ./a/b; bun install --no-save"},
		"the lock outweighs it": {empty("package.json pnpm-lock.yaml", nil), []*fixtures.Fixture{ran("npm install --legacy-peer-deps")}, "pnpm install"},
		"options add up":        {uv, []*fixtures.Fixture{ran("uv sync --all-groups"), ran("uv run --all-extras pytest")}, "uv sync --all-groups --all-extras"},
		"what any case adds": {
			uv, []*fixtures.Fixture{ran("uv pip install New_Dep helper app"), recorded("uv add other", session.Succeeded, "", adds)},
			"uv sync\nuv pip install --quiet helper",
		},
		"what failed": {
			uv, []*fixtures.Fixture{recorded("pip install a", session.Failed, "", ""), recorded("pip install b | tail", session.Succeeded, "ERROR: No b", "")}, "uv sync",
		},
		"maven as the session called it": {
			empty("pom.xml mvnw core/pom.xml", nil), []*fixtures.Fixture{recorded("cd core && mvn verify", session.Failed, "", "")},
			"mvn -B -q verify -Dmaven.test.failure.ignore=true || mvn -B -q dependency:go-offline",
		},
	} {
		t.Run(name, func(t *testing.T) { expect(t, guess(t, c.tree, c.cases...), c.want) })
	}
}

func TestCommandsNameTheirSource(t *testing.T) {
	tree := empty("go.mod web/package.json web/bun.lock", files{
		"pyproject.toml": withPytest, ".github/workflows/ci.yml": "jobs: {a: {steps: [{run: uv sync}, {run: uv run pytest}]}}",
	})
	var got []string
	for _, c := range guess(t, tree, ran("uv sync --all-extras; go mod download")) {
		got = append(got, c.From)
	}
	if diff := cmp.Diff([]string{"go.mod", "web/bun.lock", ".github/workflows/ci.yml and a recorded session"}, got); diff != "" {
		t.Error(diff)
	}
}
