package checks

import (
	"fmt"
	"strings"
	"testing"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/testkit/testenv"
	"replaybench/internal/toolcall/shell"
)

func TestMine(t *testing.T) {
	dir, commit := testenv.Repo(t, map[string]string{"go.mod": "", "a/a.go": "", "b/b.go": "", "web/package.json": "", "tests/test_x.py": "", "test.sh": "", "other/x": ""})
	repo, _ := git.Open(dir)
	h, err := history.Load(repo)
	if err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]string{
		`GOCACHE=/tmp/c timeout 60 go test -v -run 'X|Y' ./a/ -count=1 2>&1 | tail -20`: "[[go test ./a]]",
		`gofmt -w . && go build ./a && go test ./a ./gone && go test ./b && git push`:   "[[go test ./a ./b go build ./...]]",
		`go test ./a; go test -race ./...`:                                              "[[go test ./...]]",
		`go test ./a/a.go; go test ./b ./b/...`:                                         "[[go test ./a ./b/...]]",
		`cd a && go test -tags=slow`:                                                    "[[go test -tags slow ./a]]",
		`go test -exec ./b -tags "x; rm y" ./a/../../up ./a`:                            "[[go test ./a]]",
		`gotestsum --format dots`:                                                       "[[go test ./...]]",
		`cd web && pnpm test -- --watch=false | head`:                                   "[[cd ./web && pnpm test]]",
		`npm run test:unit; npm run deploy; npx vitest src/a.test.ts`:                   "[[npm run test:unit npx --no-install vitest run]]",
		`uv run pytest -x tests/test_x.py::test_a -k "a and b"`:                         "[[python3 -m pytest tests/test_x.py]]",
		`cargo test -p core parse -- --nocapture`:                                       "[[cargo test -p core]]",
		`make clean test -j4 CC=evil`:                                                   "[[make test go test ./a]]",
		`mise run test; go vet ./a`:                                                     "[[go test ./a mise run test go vet ./...]]",
		`sh ./test.sh`:                                                                  "[[sh test.sh]]",
		`make deploy; go run .; npm publish; sh run-tests.sh; cd other && make test`:    "[]",
	} {
		var steps []trace.Step
		for _, c := range shell.Parse(script, ".") {
			steps = append(steps, trace.Step{Command: &c})
		}
		if got := fmt.Sprint(Mine(steps, h.Tree(commit), []string{"a/a.go", "web/x.ts"})); got != want {
			t.Errorf("%s:\n got %s\nwant %s", script, got, want)
		}
	}
}

func change(path, old, changed string) patch.Change {
	c := patch.Change{Path: path, New: &patch.File{Data: []byte(changed)}}
	if old != "" {
		c.Old = &patch.File{Data: []byte(old)}
	}
	return c
}

func TestFair(t *testing.T) {
	const source, oldTest = "package a\n\nfunc Add(a, b int) int { return 0 }\n", "package a\n\nfunc TestOld(t *T) {\n\tAdd(1, 2)\n}\n"
	goTest := func(body string) patch.Change {
		return change("a/a_test.go", oldTest, oldTest+"\nfunc TestNew(t *T) {\n\t"+body+"\n}\n")
	}
	helper := change("a/a.go", source, source+"func clamp(n int) error { return errors.New(\"out of bounds\") }\n")
	for name, c := range map[string]struct {
		solution   []patch.Change
		told, want string
	}{
		"old names only":         {[]patch.Change{helper, goTest("Add(2, 2)")}, "", "usual [] []"},
		"a name of its own":      {[]patch.Change{helper, goTest("clamp(1)"), change("b/b.go", "", "package b\n")}, "", "[b/*_test.go] [TestNew] [clamp]"},
		"a name that is told":    {[]patch.Change{helper, goTest("clamp(1)")}, "add clamp()", "usual [] []"},
		"a new signature":        {[]patch.Change{change("a/a.go", source, strings.Replace(source, "b int", "b, c int", 1)), goTest("Add(1, 2, 3)")}, "fix Add", "[] [TestNew] [Add]"},
		"a message of its own":   {[]patch.Change{helper, goTest(`want(Add(9, 9), "out of bounds")`)}, "", "usual [TestNew] []"},
		"a message that is told": {[]patch.Change{helper, goTest(`want(Add(9, 9), "out of bounds")`)}, "say out of bounds", "usual [] []"},
		"python, file by file": {[]patch.Change{
			change("m.py", "x = 1\n", "x = 1\ndef tidy():\n  pass\n"),
			change("tests/test_a.py", "", "from m import tidy\ndef test_tidy():\n  tidy()\n"), change("tests/test_b.py", "", "def test_x():\n  pass\n"),
		}, "", "[tests/test_b.py] [test_tidy] [tidy]"},
		"a test inside the source": {[]patch.Change{change("src/lib.rs", "fn a() {}\n", "fn a() {}\n#[test]\nfn works() {}\n")}, "", "usual [works] []"},
	} {
		terms := Fair(c.solution, c.told)
		restore := fmt.Sprint(terms.Restore)
		if terms.Restore == nil {
			restore = "usual"
		}
		if got := fmt.Sprint(restore, " ", terms.Ignore, terms.Names); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
