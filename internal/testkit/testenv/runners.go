package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Runners returns a path in the folder where .ci/install puts the pinned test runners,
// such as "node_modules" or "maven/repository", or skips the test.
func Runners(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("REPLAYBENCH_TEST_RUNNERS")
	path := filepath.Join(root, name)
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(root) {
		Missing(tb, name+" from .ci/install, in the folder whose absolute path is REPLAYBENCH_TEST_RUNNERS")
	}
	return path
}
