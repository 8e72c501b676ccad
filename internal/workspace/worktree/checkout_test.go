package worktree_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/worktree"
)

func TestTagsUpToTheStartDescribeItAndLeakNothing(t *testing.T) {
	dir, _ := testenv.Repo(t, files{"a": "0\n"})
	sh(t, dir, "git tag -a v1 -m 'a secret plan'")
	tagged := testenv.Commit(t, dir, files{"a": "1\n"})
	sh(t, dir, "git tag release/v2")
	testenv.Commit(t, dir, files{"a": "2\n"})
	base := testenv.Commit(t, dir, files{"a": "3\n"})
	testenv.Commit(t, dir, files{"a": "the answer\n"})
	sh(t, dir, "git tag v3; git pack-refs --all")
	pool := newPool(t, 1)
	for commit, want := range map[string]string{base: "release/v2-2 v1-3", tagged: "release/v2-0 v1-1", tagged + "^": "v1-0 v1-0"} {
		tree := acquire(t, pool, startAt(t, dir, commit), worktree.Setup{})
		wantSound(t, tree)
		if got := sh(t, tree.Dir(), "echo $( (git describe --tags --long; git describe --long) | sed 's/-g[0-9a-f]*$//')"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if all := sh(t, tree.Dir(), "git cat-file --batch-all-objects --batch | tr -d '\\0'; git tag"); strings.Contains(all, "answer") || strings.Contains(all, "secret") || strings.Contains(all, "v3") {
			t.Errorf("the tree holds:\n%s", all)
		}
		tree.Release()
	}
}

func TestLineEndsAreConvertedInTheTreeAndNotInDiffs(t *testing.T) {
	tree, _ := treeOf(t, files{
		".gitattributes": "[attr]dos text eol=crlf\n*.csv dos\nraw.csv -text\n", "sub/.gitattributes": "*.csv eol=lf\n",
		"my [1].csv": "a\nb\n", "raw.csv": "a\n", "sub/x.csv": "a\n",
	}, worktree.Setup{})
	if got := sh(t, tree.Dir(), "cat my* raw.csv sub/x.csv; touch *.csv; git status --porcelain; echo ."); got != "a\r\nb\r\na\na\n." {
		t.Errorf("got %q", got)
	}
	wantChanged(t, tree, "")
	sh(t, tree.Dir(), `printf 'c\r\n' >>'my [1].csv'; printf 'n\r\n' >new.csv`)
	diff := diffOf(t, tree)
	if text := string(diff); strings.Contains(text, "\r") || !strings.Contains(text, " a\n b\n+c\n") {
		t.Errorf("the diff is %q", diff)
	}
	check(t, tree.Set(nil))
	check(t, tree.Set(diff))
	if got := sh(t, tree.Dir(), "cat my* new.csv; echo ."); got != "a\r\nb\r\nc\r\nn\r\n." {
		t.Errorf("after Set: %q", got)
	}
}

func TestLFSFilesHaveTheirContentWhereTheCloneHasIt(t *testing.T) {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte("hello\n")))
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 6\n"
	dir, base := testenv.Repo(t, files{
		".gitattributes": "*.bin filter=lfs -text\n", "here.bin": fmt.Sprintf(pointer, id), "gone.bin": fmt.Sprintf(pointer, strings.Repeat("0", 64)),
	})
	testenv.Write(t, dir, files{".git/lfs/objects/" + id[:2] + "/" + id[2:4] + "/" + id: "hello\n"})
	pool, from := newPool(t, 1), startAt(t, dir, base)
	for range 2 {
		tree := acquire(t, pool, from, worktree.Setup{})
		if got := sh(t, tree.Dir(), "cat here.bin; git status --porcelain; touch here.bin"); got != "hello" {
			t.Errorf("got %q", got)
		}
		wantChanged(t, tree, "")
		if lacks := fmt.Sprint(tree.Lacks()); !strings.Contains(lacks, "LFS content of gone.bin is not") {
			t.Errorf("the tree lacks %s", lacks)
		}
		sh(t, tree.Dir(), "echo more >>here.bin")
		wantChanged(t, tree, "here.bin")
		tree.Release()
	}
}

func TestASubmoduleHasItsFilesAsAtTheStart(t *testing.T) {
	lib, _ := testenv.Repo(t, files{"deep/lib": "old\n"})
	dir, _ := testenv.Repo(t, files{"a": "1\n"})
	sh(t, dir, "git -c protocol.file.allow=always submodule -q add "+lib+" ext; git update-index --add --cacheinfo 160000,"+strings.Repeat("1", 40)+",absent; git commit -qm ext")
	sh(t, dir+"/ext", "echo later >deep/lib; git commit -qam later")
	pool, from := newPool(t, 1), startAt(t, dir, "HEAD")
	for range 2 {
		tree := acquire(t, pool, from, worktree.Setup{})
		check(t, tree.Set(adding(files{"b": "2\n"})))
		if got := sh(t, tree.Dir(), "cat ext/deep/lib; git status --porcelain; echo spoilt >ext/deep/lib"); got != "old\n?? b" {
			t.Errorf("got %q", got)
		}
		wantChanged(t, tree, "b")
		if lacks := fmt.Sprint(tree.Lacks()); !strings.Contains(lacks, "submodule absent") || strings.Contains(lacks, "ext") {
			t.Errorf("the tree lacks %s", lacks)
		}
		tree.Release()
	}
}
