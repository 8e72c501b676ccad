//nolint:thelper // the functions given to each are subtests
package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"replaybench/internal/sandbox"
	"replaybench/internal/sandbox/sandboxtest"
	"replaybench/internal/testkit/testenv"
)

const loopbackTest = `package m

import (
	"net"
	"testing"
)

func TestDial(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err == nil {
		_, err = net.Dial("tcp", l.Addr().String())
	}
	if err != nil {
		t.Fatal(err)
	}
}
`

func TestToolchainsWork(t *testing.T) {
	files := map[string]string{
		"go.mod": "module m\n", "m_test.go": loopbackTest,
		"package.json": `{"scripts": {"test": "node --test"}}`, "a.test.js": "require('node:test')('adds', () => {})",
		"test_a.py": "def test_adds() -> None:\n    assert 1 + 1 == 2\n",
	}
	for script, want := range map[string]string{"go test -v": "PASS: TestDial", "npm test": "pass 1", "pytest": "1 passed"} {
		t.Run(script, func(t *testing.T) {
			testenv.Program(t, strings.Fields(script)[0])
			each(t, confining, func(t *testing.T, mode string) {
				if out := succeed(t, newBox(t, mode, files), script); !strings.Contains(out, want) {
					t.Errorf("no %q in\n%s", want, out)
				}
			})
		})
	}
}

func TestGoBuildsCarryOnlyFromTrustedBoxes(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		userCache, warm := t.TempDir(), t.TempDir()
		t.Setenv("GOCACHE", userCache)
		s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode, Cache: warm}, map[string]string{"go.mod": "module m\n", "m.go": "package m\n"})
		compiles := func(box *sandbox.Box) bool { return succeed(t, box, "go build -v") != "" }

		first := sandboxtest.Open(t, s, scope)
		if !compiles(first) || compiles(first) {
			t.Error("a box should compile once")
		}
		trusted := scope
		trusted.Trusted = true
		if !compiles(sandboxtest.Open(t, s, trusted)) {
			t.Error("a trial's work reached another box")
		}
		if compiles(sandboxtest.Open(t, s, scope)) {
			t.Error("a trusted box warmed nothing")
		}
		if written, _ := os.ReadDir(userCache); len(written) > 0 {
			t.Errorf("the user's cache was written: %v", written)
		}
	})
}

func TestUsersGoCacheIsUsedButNotShown(t *testing.T) {
	each(t, confining, func(t *testing.T, mode string) {
		userCache := t.TempDir()
		t.Setenv("GOCACHE", userCache)
		box := newBox(t, mode, map[string]string{"go.mod": "module m\n", "m.go": "package m\n"})
		build := exec.Command("go", "build")
		build.Dir = box.Work()
		must(t, build.Run())
		if out := succeed(t, box, "go build -v"); out != "" {
			t.Errorf("compiled again: %s", out)
		}
		refuse(t, box, "cat "+filepath.Join(userCache, "README"))
	})
}
