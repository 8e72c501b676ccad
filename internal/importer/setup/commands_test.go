package setup

import (
	"os/exec"
	"path/filepath"
	"testing"

	"replaybench/internal/disk"
	"replaybench/internal/testkit/testenv"
)

// run runs each command in a shell of its own, and returns the output of the first that fails.
func run(t *testing.T, dir string, commands []Command) (failure string) {
	t.Helper()
	for _, c := range commands {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", c.Run)
		cmd.Dir, cmd.Env = dir, append(testenv.Environ(t), "npm_config_offline=true", "npm_config_audit=false")
		if output, err := cmd.CombinedOutput(); err != nil {
			return c.Run + ": " + string(output)
		}
	}
	return ""
}

func TestCommitWithoutTheProjects(t *testing.T) {
	commands := guess(t, empty("go.mod a/package.json a/yarn.lock b/pyproject.toml b/uv.lock c/requirements.txt Cargo.toml pom.xml gradlew build.gradle", nil))
	if len(commands) != 9 {
		t.Fatalf("got %d commands, want 9: %q", len(commands), Runs(commands))
	}
	if failure := run(t, t.TempDir(), commands); failure != "" {
		t.Error(failure)
	}
}

func TestCommitWithoutTheLockFile(t *testing.T) {
	testenv.Program(t, "npm")
	commands, dir := guess(t, empty("web/package.json web/package-lock.json", nil)), t.TempDir()
	testenv.Write(t, dir, files{"web/package.json": `{"dependencies": {"dep": "file:../dep"}}`, "dep/package.json": `{"name": "dep", "version": "1.0.0"}`})
	if failure := run(t, dir, commands); failure != "" {
		t.Fatal(failure)
	}
	if !disk.Exists(filepath.Join(dir, "web/node_modules/dep")) || disk.Exists(filepath.Join(dir, "web/package-lock.json")) {
		t.Error("want the dependency installed, and no lock file written")
	}
	testenv.Write(t, dir, files{"web/package.json": "{"})
	if run(t, dir, commands) == "" {
		t.Error("an install that fails must fail the setup")
	}
}
