// Package testenv gives tests a scrubbed environment, real git repositories
// and the optional data and programs that some of them need.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// goVars points at this machine's Go caches, so that a test with a HOME of its
// own does not compile the standard library again.
var goVars = sync.OnceValue(func() []string {
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	values := strings.Split(strings.TrimSpace(string(out)), "\n")
	if err != nil || len(values) != 2 {
		return nil
	}
	return []string{"GOCACHE=" + values[0], "GOMODCACHE=" + values[1], "GOTOOLCHAIN=local", "GOPROXY=off"}
})

// Vars returns the variables, PATH aside, of a test process whose HOME is home.
func Vars(home string) []string {
	return append([]string{
		"HOME=" + home,
		// No git goes on in the background after its test.
		"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=gc.auto", "GIT_CONFIG_VALUE_0=0",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.test",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.test",
	}, goVars()...)
}

// Environ returns a whole environment with a new, empty HOME.
func Environ(tb testing.TB) []string {
	tb.Helper()
	return append(Vars(tb.TempDir()), "PATH="+os.Getenv("PATH"))
}

// Missing skips a test that lacks something optional. Where everything is meant
// to be installed, REPLAYBENCH_TEST_STRICT makes that a failure.
func Missing(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("REPLAYBENCH_TEST_STRICT") != "" {
		tb.Fatalf("needs %s", what)
	}
	tb.Skipf("needs %s", what)
}

// Program returns the path of an optional program, or skips the test.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(tb, name+" on PATH")
	}
	return path
}

// Data returns a path in the folder of outside recordings and vectors that
// REPLAYBENCH_TEST_DATA names, or skips the test.
func Data(tb testing.TB, elem ...string) string {
	tb.Helper()
	root := os.Getenv("REPLAYBENCH_TEST_DATA")
	if root == "" {
		tb.Skip("needs REPLAYBENCH_TEST_DATA")
	}
	return filepath.Join(append([]string{root}, elem...)...)
}
