package git_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"replaybench/internal/git"
	"replaybench/internal/testkit/testenv"
)

type files = map[string]string

func open(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo, err := git.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return repo
}

func TestOpen(t *testing.T) {
	dir, _ := testenv.Repo(t, files{"d/f": "1"})
	dir = testenv.Git(t, dir, "rev-parse", "--show-toplevel")
	testenv.Git(t, dir, "worktree", "add", "-q", "linked")
	testenv.Git(t, dir, "clone", "-q", "--shared", ".", "borrower")
	testenv.Git(t, dir, "clone", "-q", "--depth=1", "file://"+dir, "shallow")
	for from, want := range map[string]string{
		"d":          ": /.git false",
		".git/refs":  ": /.git false",
		"linked/d":   "/linked: /.git/worktrees/linked /.git false",
		"borrower/d": "/borrower: /borrower/.git /.git/objects false",
		"shallow":    "/shallow: /shallow/.git true",
	} {
		repo := open(t, filepath.Join(dir, from))
		got := fmt.Sprintf("%s: %s %t", repo.Root(), strings.Join(repo.GitDirs(), " "), repo.Shallow())
		if got = strings.ReplaceAll(got, dir, ""); got != want {
			t.Errorf("from %s: got %q, want %q", from, got, want)
		}
	}
	if _, err := git.Open(t.TempDir()); !errors.Is(err, git.ErrNotRepository) {
		t.Errorf("a plain folder: got %v", err)
	}
	testenv.Git(t, dir, "init", "-q", "--object-format=sha256", "new")
	if _, err := git.Open(dir + "/new"); err == nil || !strings.Contains(err.Error(), "sha256 object ids") {
		t.Errorf("sha256: got %v", err)
	}
}

func TestResolveAgreesWithGit(t *testing.T) {
	dir, first := testenv.Repo(t, files{"f": "1"})
	testenv.Git(t, dir, "tag", "-am", "release", "v1")
	testenv.Git(t, dir, "worktree", "add", "-q", "-b", "side", filepath.Join(t.TempDir(), "linked"))
	testenv.Commit(t, dir, files{"f": "2"})
	testenv.Git(t, dir, "pack-refs", "--all")
	repo := open(t, dir)
	for _, rev := range []string{"HEAD", "main", "side", "v1", "refs/tags/v1", "HEAD~1", "main@{1}", first, first[:8]} {
		want := testenv.Git(t, dir, "rev-parse", rev+"^{commit}")
		if got, err := repo.Resolve(rev); got != want {
			t.Errorf("%s: got %s, %v; want %s", rev, got, err, want)
		}
	}
	for _, rev := range []string{"", "absent", "config", "--all", "^HEAD", "HEAD~9", "HEAD:f", "v1..main", strings.Repeat("1", 40)} {
		if got, err := repo.Resolve(rev); !errors.Is(err, git.ErrNoCommit) {
			t.Errorf("%q: got %s, %v", rev, got, err)
		}
	}
}

func TestFileIsNilWhereThereIsNone(t *testing.T) {
	dir, commit := testenv.Repo(t, files{"d/f": "1"})
	repo := open(t, dir)
	for _, path := range []string{"absent", "d", "d/f/below", "", "../d/f"} {
		if f, err := repo.File(commit, path); f != nil || err != nil {
			t.Errorf("%q: got %v, %v", path, f, err)
		}
	}
	var none *git.Repo
	if f, err := none.File("", "d/f"); f != nil || err != nil {
		t.Errorf("the empty tree: got %v, %v", f, err)
	}
}

func TestConcurrentReadsNeedNoGit(t *testing.T) {
	content := files{"odd\tname\n": "x"}
	for i := range 100 {
		content[fmt.Sprintf("d%d/%d", i%7, i)] = strings.Repeat("shared text\n", 50) + fmt.Sprint(i)
	}
	dir, _ := testenv.Repo(t, content)
	testenv.Git(t, dir, "gc", "-q")
	testenv.Git(t, dir, "worktree", "add", "-q", "linked")
	repo := open(t, dir+"/linked")
	t.Setenv("PATH", "")
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			snapshot, err := repo.Snapshot("HEAD")
			if err != nil || len(snapshot.Files) != len(content) {
				t.Errorf("listed %v, %v", snapshot, err)
				return
			}
			for _, e := range snapshot.Files {
				if f, err := repo.File("main", e.Path); err != nil || string(f.Data) != content[e.Path] {
					t.Errorf("%q: got %v, %v", e.Path, f, err)
				}
			}
		})
	}
	readers.Wait()
}
