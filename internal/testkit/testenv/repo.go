package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Git runs the real git in dir and returns its output, less the last newline.
func Git(tb testing.TB, dir string, args ...string) string {
	tb.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(Vars(os.DevNull), "PATH="+os.Getenv("PATH")), &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Write creates files under dir, by slash-separated name.
func Write(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
}

// Read returns the content of a file.
func Read(tb testing.TB, elem ...string) string {
	tb.Helper()
	content, err := os.ReadFile(filepath.Join(elem...))
	if err != nil {
		tb.Fatal(err)
	}
	return string(content)
}

// Commit writes files into the repository at dir, commits everything there and
// returns the commit's id.
func Commit(tb testing.TB, dir string, files map[string]string) string {
	tb.Helper()
	Write(tb, dir, files)
	Git(tb, dir, "add", "-A")
	Git(tb, dir, "commit", "-q", "--allow-empty", "-m", "change")
	return Git(tb, dir, "rev-parse", "HEAD")
}

// Repo makes a repository whose one commit, on main, holds files.
func Repo(tb testing.TB, files map[string]string) (dir, commit string) {
	tb.Helper()
	dir = tb.TempDir()
	Git(tb, dir, "init", "-q", "-b", "main")
	return dir, Commit(tb, dir, files)
}
