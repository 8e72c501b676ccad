package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// nativeCLIs finds each pinned program without the install script that would link it.
var nativeCLIs = map[string]string{
	"claude":   "@anthropic-ai/claude-code-*/claude",
	"codex":    "@openai/codex-*/vendor/*/bin/codex",
	"opencode": "opencode-*/bin/opencode",
}

// CLI returns the executable of a pinned agent (claude, codex or opencode), or
// skips the test. It looks only in the folder that REPLAYBENCH_TEST_CLIS names,
// which holds the node_modules of .ci/clis: the one on PATH is a person's own.
func CLI(tb testing.TB, name string) string {
	tb.Helper()
	if root := os.Getenv("REPLAYBENCH_TEST_CLIS"); filepath.IsAbs(root) {
		if found, _ := filepath.Glob(filepath.Join(root, "node_modules", nativeCLIs[name])); len(found) > 0 && nativeCLIs[name] != "" {
			return found[0]
		}
	}
	Missing(tb, name+" from .ci/clis, installed in the folder whose absolute path is REPLAYBENCH_TEST_CLIS")
	return ""
}
