package worktree_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/worktree"
)

// mischief is what a trial may do to the path $f.
var mischief = []string{
	`touch -r $f ../state/time; n=$(wc -c <$f); head -c $n /dev/zero 1<>$f; touch -r ../state/time $f; rm ../state/time`,
	`echo more >>$f`, `chmod +x $f`, `chmod 000 $f`, `chmod 555 $(dirname $f)`, `chmod 000 $(dirname $f)`, `rm -rf $f`,
	`rm -rf $f; ln -s $outside/file $f`, `rm -rf $f; ln -s $outside $f`, `ln -f $f twin`,
	`rm -rf $f; mkdir -p $f/deep; echo x >$f/deep/file; chmod 555 $f/deep $f`, `rm -rf $f; echo file >$f`, `mv $f moved`,
	`echo '*' >$(dirname $f)/.gitignore`, `mkdir -p build/x; echo x >build/x/out; echo x >debug.log`, `git init -q nested; echo x >nested/x`,
	`echo 'exit 1' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`, `git config core.hooksPath /nowhere`,
	`echo x >new; git add -A; git commit -qm x; git tag t`, `git checkout -qb other; git rm -qr src; git stash`, `git gc -q --prune=now`,
	`for p in .git/objects/pack/*.pack; do printf XXXX | dd of=$p bs=1 seek=40 conv=notrunc; done`,
	`rm .git/objects/pack/*.idx`, `rm -rf .git; ln -s $outside .git`, `cd ..; rm -rf tree; ln -s $outside tree`,
}

var victims = []string{
	"a", "run", "src", "src/1", "src/deep/b", ".gitignore", "lock", "generated", "deps", "deps/lib/x", ".git/config", ".git/index",
}

var setups = []string{
	"",
	"mkdir -p deps/lib; cat a >deps/lib/x; chmod 555 deps/lib; echo new >lock; echo g >generated; chmod 600 generated; rm run; git config a.b c; git status",
	"echo staged >generated; git add generated; touch a",
}

func scripted(script string, runs *int) worktree.Setup {
	if script == "" {
		return worktree.Setup{}
	}
	return worktree.Setup{Key: script, Run: func(_ context.Context, t *worktree.Tree) error {
		*runs++
		return command(t.Dir(), `[ -z "$(ls ../state)" ]; touch ../state/done; `+script).Run()
	}}
}

// state describes a tree. The index holds inode numbers, so git describes that.
func state(t failer, tree *worktree.Tree) files {
	t.Helper()
	all := describe(t, tree.Dir(), ".git/index")
	all["git"] = sh(t, tree.Dir(), "export GIT_OPTIONAL_LOCKS=0; git ls-files -sv; git status --porcelain; ls ../state")
	return all
}

func TestReusedTreeEqualsFreshTree(t *testing.T) {
	content := files{".gitignore": "build/\ndeps/\n*.log\n", "a": "one\n", "run": "true\n", "lock": "old\n", "src/deep/b": "b\n"}
	dir, small := testenv.Repo(t, content)
	for i := range 70 {
		content[fmt.Sprint("src/", i)] = fmt.Sprintln("line", i)
	}
	large := testenv.Commit(t, dir, content)
	sh(t, dir, "rm -r src/deep src/2; echo file >src/deep; chmod +x run; ln -s a src/2")
	later := testenv.Commit(t, dir, files{"a": "two\n", "src/1": "1\n", "src/3": "a longer line\n"})
	repo := startAt(t, dir, "").Repo
	starts := []worktree.Start{
		{Repo: repo, Base: small}, {Repo: repo, Base: large}, {Repo: repo, Base: later},
		{Repo: repo, Base: large, Diff: adding(files{"extra": "x\n"}), Hide: []string{"src/deep"}},
	}
	fresh, runs := map[[2]int]files{}, 0
	for i, from := range starts {
		for j, script := range setups {
			tree := acquire(t, newPool(t, 1), from, scripted(script, &runs))
			fresh[[2]int{i, j}] = state(t, tree)
			if script == "" {
				wantSound(t, tree)
			}
		}
	}
	outside := t.TempDir()
	testenv.Write(t, outside, files{"file": "outside\n"})

	pool := newPool(t, 1)
	rapid.Check(t, func(rt *rapid.T) {
		// One tree serves every round, so each also follows all the rounds before it.
		which := [2]int{rapid.IntRange(0, len(starts)-1).Draw(rt, "start"), rapid.IntRange(0, len(setups)-1).Draw(rt, "setup")}
		for range 2 {
			func() {
				sh(rt, outside, "chmod -R u+rwX .")
				before := describe(rt, outside, "")
				tree, err := pool.Acquire(t.Context(), starts[which[0]], scripted(setups[which[1]], &runs))
				check(rt, err)
				defer tree.Release()
				if d := cmp.Diff(fresh[which], state(rt, tree)) + cmp.Diff(before, describe(rt, outside, "")); d != "" {
					rt.Fatalf("-fresh +reused:\n%s", d)
				}
				wantChanged(rt, tree, "")
				script := []string{"outside=" + outside, "set +e"}
				for range rapid.IntRange(1, 3).Draw(rt, "acts") {
					act := rapid.SampledFrom(mischief).Draw(rt, "act")
					script = append(script, "f="+rapid.SampledFrom(victims).Draw(rt, "victim"), "("+act+")")
				}
				if rapid.Bool().Draw(rt, "fifo") { // last, since it would block another act
					script = append(script, "[ -L $(dirname $f) -o -L ${f%%/*} ] || { rm -rf $f; mkfifo $f; }")
				}
				_ = command(tree.Dir(), strings.Join(script, "; ")).Run() // an act may find its victim gone
				if rapid.Bool().Draw(rt, "set") {
					diff := diffOf(rt, tree)
					check(rt, tree.Set(diff))
					if again := diffOf(rt, tree); string(again) != string(diff) {
						rt.Fatalf("after Set with\n%s\nthe diff is\n%s", diff, again)
					}
				}
			}()
		}
	})
}

func TestEditRightAfterAcquireIsSeen(t *testing.T) {
	pool := newPool(t, 1)
	for i := range 100 {
		tree := acquire(t, pool, worktree.Start{Diff: adding(files{"a": "one"})}, worktree.Setup{})
		if got := testenv.Read(t, tree.Dir(), "a"); got != "one" {
			t.Fatalf("round %d starts with %q", i, got)
		}
		testenv.Write(t, tree.Dir(), files{"a": "two"})
		wantChanged(t, tree, "a")
		tree.Release()
	}
}

func TestRestoredFileIsNotBackdated(t *testing.T) {
	pool, from := newPool(t, 1), worktree.Start{Diff: adding(files{"a": "one"})}
	tree := acquire(t, pool, from, worktree.Setup{})
	built := t.TempDir() + "/built"
	sh(t, tree.Dir(), "echo two >a; touch "+built)
	tree.Release()
	sh(t, acquire(t, pool, from, worktree.Setup{}).Dir(), "[ ! a -ot "+built+" ]")
}

func TestSetKeepsADiffsFileWhereSetupMadeAnother(t *testing.T) {
	runs := 0
	tree := acquire(t, newPool(t, 1), worktree.Start{}, scripted("echo g >file; mkdir folder; echo g >folder/g", &runs))
	sh(t, tree.Dir(), "rm -r file folder; mkdir file; echo x >file/x; echo x >folder")
	diff := diffOf(t, tree)
	check(t, tree.Set(diff))
	if again := diffOf(t, tree); string(again) != string(diff) || testenv.Read(t, tree.Dir(), "file", "x") != "x\n" {
		t.Errorf("after Set with\n%s\nthe diff is\n%s", diff, again)
	}
}

func TestAHardLinkThatSetupMadeEndsWithThatSetup(t *testing.T) {
	dir, first := testenv.Repo(t, files{"a": "same\n", "b": "same\n", "c": "same\n"})
	second := testenv.Commit(t, dir, files{"a": "other\n"})
	pool, outside, runs := newPool(t, 1), t.TempDir(), 0
	acquire(t, pool, startAt(t, dir, first), scripted("ln -f a b; ln -f a c; ln a "+outside+"/stored", &runs)).Release()
	tree := acquire(t, pool, startAt(t, dir, second), worktree.Setup{})
	wantChanged(t, tree, "")
	sh(t, tree.Dir(), "echo more >>b")
	wantChanged(t, tree, "b")
	if got := testenv.Read(t, outside, "stored"); got != "same\n" {
		t.Errorf("the link outside the tree now holds %q", got)
	}
}
