// Package sandboxtest sets up real sandboxes for tests.
package sandboxtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"replaybench/internal/sandbox"
	"replaybench/internal/testkit/testenv"
)

// Scrub replaces the test's environment with one that has a new HOME, and
// returns that. Toolchains stay reachable.
func Scrub(tb testing.TB) (home string) {
	tb.Helper()
	home = tb.TempDir()
	vars := testenv.Vars(home)
	if os.Getenv("RUSTUP_HOME") == "" {
		vars = append(vars, "RUSTUP_HOME="+filepath.Join(os.Getenv("HOME"), ".rustup"))
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if name != "PATH" && name != "RUSTUP_HOME" && !strings.HasPrefix(name, "REPLAYBENCH_TEST_") {
			tb.Setenv(name, "")
		}
	}
	for _, entry := range vars {
		name, value, _ := strings.Cut(entry, "=")
		tb.Setenv(name, value)
	}
	return home
}

// New returns a sandbox and the scope of a work tree that holds files and lies
// in a denied pool. It skips the test if the level that config forces is absent.
func New(tb testing.TB, config sandbox.Config, files map[string]string) (*sandbox.Sandbox, sandbox.Scope) {
	tb.Helper()
	pool := tb.TempDir()
	scope := sandbox.Scope{Work: filepath.Join(pool, "work"), State: filepath.Join(pool, "state")}
	if err := os.Mkdir(scope.Work, 0o755); err != nil {
		tb.Fatal(err)
	}
	testenv.Write(tb, scope.Work, files)
	config.Deny = append([]string{pool}, config.Deny...)
	s, err := sandbox.New(tb.Context(), config)
	if err != nil {
		testenv.Missing(tb, "a sandbox: "+err.Error())
	}
	return s, scope
}

// Open returns a box that is closed when the test ends.
func Open(tb testing.TB, s *sandbox.Sandbox, scope sandbox.Scope) *sandbox.Box {
	tb.Helper()
	box := s.Open(scope)
	tb.Cleanup(func() {
		if err := box.Close(); err != nil {
			tb.Error(err)
		}
	})
	return box
}
