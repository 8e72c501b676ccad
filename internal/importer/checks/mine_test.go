package checks

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"replaybench/internal/git"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/testkit/testenv"
	"replaybench/internal/toolcall/shell"
)

// miner returns a repository of these files, and what mines a script that changed them all.
func miner(t *testing.T, files map[string]string) (dir string, mine func(script string) []Choice) {
	t.Helper()
	dir, commit := testenv.Repo(t, files)
	repo, _ := git.Open(dir)
	h, err := history.Load(repo)
	if err != nil {
		t.Fatal(err)
	}
	return dir, func(script string) []Choice {
		var steps []trace.Step
		for _, c := range shell.Parse(script, ".") {
			steps = append(steps, trace.Step{Command: &c})
		}
		return Mine(steps, h.Tree(commit), h.Tree(commit).Paths())
	}
}

func TestMineStacks(t *testing.T) {
	_, mine := miner(t, map[string]string{
		"mvnw": "", "gradlew": "", "src/a.test.ts": "", "pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']",
		"libs/a/pyproject.toml": "", "libs/a/tests/test_a.py": "", "sub/pyproject.toml": "", "sub/tests/test_b.py": "",
	})
	const inSub = `export PATH="$PWD/sub/.venv/bin:$PATH" && `
	for script, want := range map[string]string{
		`mvn -q clean test -Dtest=A | tail`:                      "mvn test",
		`./mvnw -pl core,web verify`:                             "./mvnw verify -pl core,web -am",
		`mvn install -pl :core`:                                  "mvn test -pl :core -am",
		`mvn package -DskipTests; mvn deploy; mvn`:               "",
		`gradle check --info`:                                    "gradle check",
		`./gradlew :core:test web:build --tests A`:               "./gradlew :core:test web:test",
		`./gradlew build -x test; ./gradlew publish`:             "",
		`cd sub && ./gradlew test`:                               "",
		`uv run --package a --extra dev pytest libs/a/tests`:     "python3 -m pytest libs/a/tests",
		`cd libs/a && uv run pytest`:                             "cd ./libs/a && python3 -m pytest",
		`cd sub && uv run pytest`:                                inSub + "cd ./sub && python3 -m pytest",
		`uv run --directory sub python -m pytest tests`:          inSub + "cd ./sub && python3 -m pytest tests",
		`uv run --directory ../other pytest`:                     "",
		`pytest sub/tests/test_b.py`:                             inSub + "python3 -m pytest sub/tests/test_b.py",
		`pytest sub/tests libs/a/tests sub/tests/test_b.py`:      "python3 -m pytest libs/a/tests sub/tests",
		`poetry run pytest -q`:                                   "python3 -m pytest",
		`bun test ./src/a.test.ts --timeout 5 -t src/ gone.ts`:   "bun test ./src/a.test.ts",
		`rtk test bun run test; bun test src/a.test.ts; rtk err`: "bun run test bun test src/a.test.ts",
		`npx -p vitest vitest run`:                               "npx --no-install vitest run",
	} {
		if got := strings.Trim(fmt.Sprint(mine(script)), "[]"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestCheckFindsItsOwnEnvironment(t *testing.T) {
	python := testenv.Program(t, "python3")
	dir, mine := miner(t, map[string]string{
		"sub/pyproject.toml": "",
		"sub/test_env.py":    "import sys, unittest\nclass T(unittest.TestCase):\n  def test_env(self):\n    print('in', sys.prefix)\n",
	})
	cmd := exec.CommandContext(t.Context(), "sh", "-c", python+" -m venv --without-pip sub/.venv && "+mine("cd sub && uv run python -m unittest")[0][0])
	cmd.Dir, cmd.Env = dir, testenv.Environ(t)
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), "/sub/.venv\n") {
		t.Errorf("got %q, %v; want the tests run in sub/.venv", output, err)
	}
}
