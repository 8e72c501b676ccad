package worktree_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/worktree"
)

func TestSetupRunsOnlyWhenNeeded(t *testing.T) {
	one := worktree.Start{Diff: adding(files{".gitignore": "deps/\n", "a": "1", "lock": "1"})}
	two := worktree.Start{Diff: adding(files{"a": "2"})}
	const install = "mkdir deps; echo x >deps/x; echo 2 >lock; git config a.b c; git status"
	pool, runs := newPool(t, 2), 0
	for i, step := range []struct {
		from         worktree.Start
		setup, trial string
		runs         int
	}{
		{one, install, "echo 2 >a; echo 3 >lock; echo y >deps/y; chmod 500 deps; git commit -qam x; rm -rf .git", 1},
		{one, install, "[ -e ../state/done ]; [ $(cat lock) = 2 ]; [ $(git config a.b) = c ]; [ ! -e deps/y ]", 1},
		{two, install, "true", 2},
		{one, install, "echo y >deps/x", 2},
		{one, install, "[ $(cat deps/x) = x ]", 2},
		{one, "true", "[ ! -e deps ]", 3},
	} {
		tree := acquire(t, pool, step.from, scripted(step.setup, &runs))
		if runs != step.runs {
			t.Fatalf("step %d: setup has run %d times, want %d", i, runs, step.runs)
		}
		sh(t, tree.Dir(), step.trial)
		tree.Release()
	}
}

func TestFailedSetupIsNotTakenAsDone(t *testing.T) {
	pool, runs := newPool(t, 1), 0
	setup := scripted("[ ! -e half ]; touch half; exit 7", &runs)
	for range 2 {
		_, err := pool.Acquire(t.Context(), worktree.Start{}, setup)
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 7 {
			t.Fatalf("got %v, want exit status 7", err)
		}
	}
	sh(t, acquire(t, pool, worktree.Start{}, worktree.Setup{}).Dir(), `[ -z "$(ls . ../state | grep -e half -e done)" ]`)
}

func TestPoolIsBounded(t *testing.T) {
	dir, _ := testenv.Repo(t, files{"a": "1"})
	pool, from := newPool(t, 3), startAt(t, dir, "HEAD")
	var group errgroup.Group
	for i := range 40 {
		group.Go(func() error {
			from := from
			from.Diff = adding(files{"case": fmt.Sprint(i)})
			tree, err := pool.Acquire(t.Context(), from, worktree.Setup{Run: func(context.Context, *worktree.Tree) error { return nil }})
			if err != nil {
				return err
			}
			defer tree.Release()
			if got, _ := os.ReadFile(filepath.Join(tree.Dir(), "case")); string(got) != fmt.Sprint(i) {
				return fmt.Errorf("case %d got the tree of %q", i, got)
			}
			return nil
		})
	}
	check(t, group.Wait())
	if trees, _ := os.ReadDir(pool.Dir()); len(trees) != 3 {
		t.Errorf("the pool has %d trees, want 3", len(trees))
	}
}

func TestAcquireWaitsForARelease(t *testing.T) {
	pool := newPool(t, 1)
	first := acquire(t, pool, worktree.Start{}, worktree.Setup{})
	first.Release()
	second := acquire(t, pool, worktree.Start{}, worktree.Setup{})
	first.Release()
	if _, err := first.Diff(keepNone, keepNone); !errors.Is(err, worktree.ErrClosed) {
		t.Errorf("Diff of a released tree: got %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := pool.Acquire(ctx, worktree.Start{}, worktree.Setup{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a full pool: got %v", err)
	}
	second.Release()
	check(t, pool.Close())
	if _, err := pool.Acquire(t.Context(), worktree.Start{}, worktree.Setup{}); !errors.Is(err, worktree.ErrClosed) {
		t.Errorf("a closed pool: got %v", err)
	}
}

func TestTreesOfAKilledRunAreCleared(t *testing.T) {
	const variable = "WORKTREE_TEST_ROOT"
	if root := os.Getenv(variable); root != "" {
		pool, err := worktree.NewPool(root, 1)
		check(t, err)
		tree := acquire(t, pool, worktree.Start{}, worktree.Setup{})
		sh(t, tree.Dir(), "mkdir d; touch d/f; chmod 0 d")
		fmt.Println(tree.Dir())
		_, _ = io.Copy(io.Discard, os.Stdin)
		check(t, pool.Close())
		return
	}
	root := t.TempDir()
	testenv.Write(t, root, files{"unrelated/file": "x"})
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(testenv.Environ(t), variable+"="+root)
	_, err := child.StdinPipe()
	check(t, err)
	out, err := child.StdoutPipe()
	check(t, err)
	check(t, child.Start())
	childTree, _, err := bufio.NewReader(out).ReadLine()
	check(t, err)
	openAndClose := func() {
		pool, err := worktree.NewPool(root, 1)
		check(t, err)
		check(t, pool.Close())
	}
	openAndClose()
	sh(t, string(childTree), "[ -d d ]")
	check(t, child.Process.Kill())
	_ = child.Wait()
	openAndClose()
	if left := sh(t, root, "ls -A"); left != "unrelated" {
		t.Errorf("left in the root: %q", left)
	}
}

func TestManyStartsNeedNoProcessAndNoMoreMemory(t *testing.T) {
	dir, base := testenv.Repo(t, files{"a": "1", "b": "2"})
	pool, from := newPool(t, 1), startAt(t, dir, base)
	t.Setenv("PATH", "")
	heapAfter := func(first, last int) int64 {
		for i := first; i < last; i++ {
			from.Diff = adding(files{"c": fmt.Sprint(i)})
			tree := acquire(t, pool, from, worktree.Setup{})
			wantChanged(t, tree, "")
			tree.Release()
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	if early, late := heapAfter(0, 100), heapAfter(100, 1100); late-early > 100_000 {
		t.Errorf("1,000 more starts grew the heap by %d bytes", late-early)
	}
}
