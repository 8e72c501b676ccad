package worktree_test

import (
	"os"
	"strings"
	"sync"
	"testing"

	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/worktree"
)

var ignoringDeps = worktree.Start{Diff: adding(files{".gitignore": "deps/\n", "src": "source\n"})}

func TestEachTreeGetsAPrivateCopyThatNamesItself(t *testing.T) {
	cache, runs := t.TempDir(), 0
	testenv.Write(t, cache, files{"package": "cached\n"})
	// The large file has the path across the border of two reads.
	setup := scripted(`mkdir deps; pwd >deps/path; pwd >../state/path; ln -s $PWD/src deps/link; ln `+cache+`/package deps/linked
		{ head -c 32760 /dev/zero; pwd; head -c 2000000 /dev/zero; pwd; } >deps/large; cp src deps/built`, &runs)
	pool := newPool(t, 3)
	trees := make([]*worktree.Tree, 3)
	var all sync.WaitGroup
	for i := range trees {
		all.Go(func() { trees[i], _ = pool.Acquire(t.Context(), ignoringDeps, setup) })
	}
	all.Wait()
	for _, tree := range trees {
		got := sh(t, tree.Dir(), `cat deps/path ../state/path; dirname $(readlink deps/link); tr -d '\0' <deps/large; cat deps/linked
			[ src -ot deps/built ]; echo spoilt >deps/linked; echo spoilt >deps/path; git status --porcelain`)
		if want := strings.Repeat(tree.Dir()+"\n", 5) + "cached"; got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		tree.Release()
	}
	if runs != 1 || testenv.Read(t, cache, "package") != "cached\n" {
		t.Errorf("setup ran %d times, and its cache holds %q", runs, testenv.Read(t, cache, "package"))
	}
}

func TestAMoveToAnotherStartKeepsEqualDependencies(t *testing.T) {
	pool, runs := newPool(t, 1), 0
	setup := scripted("mkdir deps; echo same >deps/shared; cp src deps/own", &runs)
	other := worktree.Start{Diff: adding(files{".gitignore": "deps/\n", "src": "other\n"})}
	var inodes []string
	for _, step := range []struct {
		from worktree.Start
		own  string
	}{{ignoringDeps, "source"}, {other, "other"}, {ignoringDeps, "source"}, {other, "other"}} {
		tree := acquire(t, pool, step.from, setup)
		// A link would change the file's stamp, so an open file keeps its inode from being used again.
		held, err := os.Open(tree.Dir() + "/deps/shared")
		check(t, err)
		t.Cleanup(func() { _ = held.Close() })
		if got := sh(t, tree.Dir(), "cat deps/own"); got != step.own {
			t.Errorf("the tree has %q, want %q", got, step.own)
		}
		inodes = append(inodes, sh(t, tree.Dir(), "ls -i deps/shared"))
		tree.Release()
	}
	if runs != 2 || inodes[1] != inodes[2] || inodes[2] != inodes[3] {
		t.Errorf("setup ran %d times, and the shared file was %q", runs, inodes)
	}
}

func TestAFullStoreIsLetGo(t *testing.T) {
	pool, runs := newPool(t, 1), 0
	pool.StoreLimit = 1000
	first, second := scripted("head -c 2000 /dev/urandom >a", &runs), scripted("head -c 2000 /dev/urandom >b", &runs)
	for i, step := range []struct {
		setup worktree.Setup
		runs  int
	}{{first, 1}, {first, 1}, {second, 2}, {first, 3}} {
		tree := acquire(t, pool, worktree.Start{}, step.setup)
		if size := sh(t, tree.Dir(), "cat * | wc -c"); runs != step.runs || strings.TrimSpace(size) != "2000" {
			t.Errorf("step %d: setup has run %d times, and left %s bytes", i, runs, size)
		}
		tree.Release()
	}
}
