package worktree_test

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/worktree"
)

type files = map[string]string

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func newPool(tb testing.TB, size int) *worktree.Pool {
	tb.Helper()
	pool, err := worktree.NewPool(tb.TempDir(), size)
	check(tb, err)
	tb.Cleanup(func() { check(tb, pool.Close()) })
	return pool
}

func startAt(tb testing.TB, dir, base string) worktree.Start {
	tb.Helper()
	repo, err := git.Open(dir)
	check(tb, err)
	return worktree.Start{Repo: repo, Base: base}
}

func acquire(tb testing.TB, pool *worktree.Pool, from worktree.Start, setup worktree.Setup) *worktree.Tree {
	tb.Helper()
	tree, err := pool.Acquire(tb.Context(), from, setup)
	check(tb, err)
	return tree
}

// treeOf returns a tree that starts with content, and the repository it came from.
func treeOf(t *testing.T, content files, setup worktree.Setup) (tree *worktree.Tree, repo string) {
	t.Helper()
	repo = t.TempDir()
	testenv.Write(t, repo, content)
	sh(t, repo, "git init -q && git add -Af && git commit -qm start")
	return acquire(t, newPool(t, 1), startAt(t, repo, "HEAD"), setup), repo
}

func command(dir, script string) *exec.Cmd {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(testenv.Vars(os.DevNull), "PATH="+os.Getenv("PATH"), "GIT_CEILING_DIRECTORIES="+filepath.Dir(dir))
	return cmd
}

func sh(t failer, dir, script string) string {
	t.Helper()
	out, err := command(dir, script).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func diffOf(t failer, tree *worktree.Tree) []byte {
	t.Helper()
	diff, err := tree.Diff(keepNone, keepNone)
	check(t, err)
	return diff
}

func wantChanged(t failer, tree *worktree.Tree, want string) {
	t.Helper()
	paths, err := patch.Paths(diffOf(t, tree))
	check(t, err)
	if got := strings.Join(paths, " "); got != want {
		t.Fatalf("the diff changes %q, want %q", got, want)
	}
}

// adding returns a patch that creates content.
func adding(content files) []byte {
	var changes []patch.Change
	for path, text := range content {
		changes = append(changes, patch.Change{Path: path, New: &patch.File{Data: []byte(text)}})
	}
	return patch.Format(changes)
}

// describe returns the mode and content of everything under dir, but for skip.
func describe(t failer, dir, skip string) files {
	t.Helper()
	all := files{}
	check(t, filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name, _ := filepath.Rel(dir, path)
		if name == skip && e.IsDir() {
			return fs.SkipDir
		}
		info, err := e.Info()
		if err != nil || name == skip {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			check(t, err)
			content = fmt.Sprintf("%.8x", sha256.Sum256(data))
		}
		all[name] = info.Mode().String() + " " + content
		return nil
	}))
	return all
}

func keepNone(string) bool { return false }
