package worktree_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/worktree"
)

// wantSound checks that git finds the tree clean, and no object but HEAD's.
func wantSound(t failer, tree *worktree.Tree) {
	t.Helper()
	out := sh(t, tree.Dir(), `git status --porcelain; git fsck --full --no-progress --unreachable
		[ "$(git cat-file --batch-all-objects --batch-check='%(objectname)')" = "$(git rev-list --objects --no-object-names --all | sort)" ]`)
	if out != "" {
		t.Fatalf("git says:\n%s", out)
	}
}

func TestRealGitWorksAndSeesNoOtherCommit(t *testing.T) {
	dir, _ := testenv.Repo(t, files{"past": "past\n"})
	testenv.Write(t, dir, files{
		".gitattributes": "*.bat eol=crlf\n*.id ident\n", "run.bat": "a\nb\n", "x.id": "$Id$\n", "a.b": "1", "a/b": "2", "a0": "",
		"tab\tand\nnewline": "x", "large": strings.Repeat("0123456789", 20_000), "block": strings.Repeat("x", 65535),
	})
	sh(t, dir, `git rm -q past; ln -s /etc/passwd link; chmod +x a0; mkdir module; git add -A 2>/dev/null
		git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module; git commit -qm base`)
	sh(t, dir, "rm run.bat; git checkout run.bat")
	base, want := sh(t, dir, "git rev-parse HEAD"), describe(t, dir, ".git")
	testenv.Commit(t, dir, files{"future": "the answer\n"})

	pool := newPool(t, 1)
	acquire(t, pool, startAt(t, dir, "HEAD"), worktree.Setup{}).Release()
	tree := acquire(t, pool, startAt(t, dir, base), worktree.Setup{})
	got := describe(t, tree.Dir(), ".git")
	if got["."] = want["."]; !cmp.Equal(want, got) {
		t.Error(cmp.Diff(want, got))
	}
	wantSound(t, tree)
	wantChanged(t, tree, "")
	if log := sh(t, tree.Dir(), "git log --all --format=%H"); log != base {
		t.Errorf("the log is %q, want only %s", log, base)
	}
	sh(t, tree.Dir(), `unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
		echo 3 >a/b; echo x >module/inside; git stash -q; git stash pop -q; git commit -qam edit; git blame a/b; git gc -q; git fsck`)
	wantChanged(t, tree, "a/b")
}

func TestDiffAndHideMakeACommitOfTheirOwn(t *testing.T) {
	dir, base := testenv.Repo(t, files{"a.b": "1", "a/b": "2", "cases/one/final.diff": "the answer\n", "cases/other": "3"})
	from := startAt(t, dir, base)
	from.Diff, from.Hide = adding(files{"new": "4", "runs/1": "secret"}), []string{"runs", "./cases/one/"}
	tree := acquire(t, newPool(t, 1), from, worktree.Setup{})
	wantSound(t, tree)
	if got := sh(t, tree.Dir(), "echo $(git ls-files) $(ls . cases)"); got != "a.b a/b cases/other new .: a a.b cases new cases: other" {
		t.Errorf("the tree holds %s", got)
	}
	again := acquire(t, newPool(t, 1), from, worktree.Setup{})
	if a, b := sh(t, tree.Dir(), "git rev-parse HEAD"), sh(t, again.Dir(), "git rev-parse HEAD"); a != b || a == base {
		t.Errorf("HEAD is %s, then %s; the base is %s", a, b, base)
	}
	check(t, tree.Set(patch.Format([]patch.Change{{Path: "runs/1", Old: &patch.File{Data: []byte("secret")}, New: &patch.File{}}})))
	sh(t, tree.Dir(), "[ ! -e runs ]")
}

func TestEmptyStart(t *testing.T) {
	tree := acquire(t, newPool(t, 1), worktree.Start{}, worktree.Setup{})
	wantSound(t, tree)
	testenv.Write(t, tree.Dir(), files{"a": "1"})
	wantChanged(t, tree, "a")
}

func TestBadStartIsRefusedAndCostsNoTree(t *testing.T) {
	dir, base := testenv.Repo(t, files{"a": "1", "d/b": "2"})
	pool, repo := newPool(t, 1), startAt(t, dir, base).Repo
	for i, c := range []struct {
		from worktree.Start
		want error
	}{
		{worktree.Start{Base: base}, git.ErrNoCommit},
		{worktree.Start{Repo: repo, Base: strings.Repeat("1", 40)}, git.ErrNoCommit},
		{worktree.Start{Diff: []byte("hello")}, patch.ErrNotPatch},
		{worktree.Start{Diff: adding(files{".git/hooks/x": ""})}, patch.ErrUnsafePath},
		{worktree.Start{Repo: repo, Base: base, Diff: adding(files{"a": "1"})}, patch.ErrConflict},
		{worktree.Start{Repo: repo, Base: base, Diff: adding(files{"d": "1"})}, patch.ErrConflict},
	} {
		if _, err := pool.Acquire(t.Context(), c.from, worktree.Setup{}); !errors.Is(err, c.want) {
			t.Errorf("start %d: got %v, want %v", i, err, c.want)
		}
	}
	wantSound(t, acquire(t, pool, worktree.Start{}, worktree.Setup{}))
}

func TestUsersRepositoryIsOnlyRead(t *testing.T) {
	content := files{"top": "first\n"}
	for i := range 70 {
		content[fmt.Sprintf("dir%d/%d", i%3, i)] = fmt.Sprintln(i)
	}
	source, _ := testenv.Repo(t, content)
	testenv.Commit(t, source, files{"top": "2\n"})
	sh(t, source, "git config uploadpack.allowFilter true")
	for name, script := range (files{
		"dirty":      "git clone -q $src r; cd r; echo x >top; git add top; echo y >top; echo z >untracked",
		"linked":     "git clone -q $src main; git -C main worktree add -q ../r",
		"shallow":    "git clone -q --depth 1 file://$src r",
		"partial":    "git clone -q --filter=blob:none file://$src r",
		"alternates": "git clone -q --shared $src r",
		"sparse":     "git clone -q $src r; git -C r sparse-checkout set dir1",
		"bare":       "git clone -q --bare $src r",
		"maintained": "git clone -q $src r; cd r; git maintenance run --task=loose-objects; git prune-packed",
	}) {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			sh(t, home, "unset GIT_CEILING_DIRECTORIES; src="+source+"; "+script)
			before := describe(t, home, "")
			from := startAt(t, home+"/r", "HEAD")
			tree := acquire(t, newPool(t, 1), from, worktree.Setup{})
			wantSound(t, tree)
			sh(t, tree.Dir(), "[ $(cat top) = 2 ]; [ -f dir2/2 ]; echo 3 >top; git commit -qam x; git branch b; git config a.b c")
			wantChanged(t, tree, "top")
			if name == "partial" {
				from.Base = "HEAD~1"
				if _, err := newPool(t, 1).Acquire(t.Context(), from, worktree.Setup{}); !errors.Is(err, git.ErrMissingObject) {
					t.Errorf("content that was never fetched: got %v", err)
				}
			}
			if changed := cmp.Diff(before, describe(t, home, "")); changed != "" {
				t.Error(changed)
			}
		})
	}
}

func TestLargeTreeWithAndWithoutGit(t *testing.T) {
	content := files{}
	for i := range git.BulkRead + 200 {
		content[sourcePath(i)] = fmt.Sprintln(i % (git.BulkRead + 150))
	}
	dir, base := testenv.Repo(t, content)
	for _, path := range []string{os.Getenv("PATH"), ""} {
		pool, original := newPool(t, 1), os.Getenv("PATH")
		t.Setenv("PATH", path)
		tree := acquire(t, pool, startAt(t, dir, base), worktree.Setup{})
		t.Setenv("PATH", original)
		wantSound(t, tree)
	}
}
