package worktree_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"replaybench/internal/git/patch"
	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/worktree"
)

func TestSetMovesBetweenDiffs(t *testing.T) {
	tree, _ := treeOf(t, files{".gitignore": "build/\n", "a": "1\n", "lock": "1\n", "d/f": "1\n"}, scripted("echo 2 | tee lock made", new(int)))
	start := describe(t, tree.Dir(), ".git")
	sh(t, tree.Dir(), "rm -r d a; ln -s lock d; mkdir a; echo 3 | tee a/f lock")
	first := diffOf(t, tree)
	for _, diff := range [][]byte{adding(files{"build/forced": "x", "made": "2\n"}), first, nil} {
		sh(t, tree.Dir(), "mkdir -p x/y; touch x/y/hidden; echo '*' >x/.gitignore; chmod 555 x/y")
		check(t, tree.Set(diff))
		if got := diffOf(t, tree); string(got) != string(diff) {
			t.Errorf("after Set with\n%s\nthe diff is\n%s", diff, got)
		}
	}
	if d := cmp.Diff(start, describe(t, tree.Dir(), ".git")); d != "" {
		t.Error(d)
	}

	sh(t, tree.Dir(), "mkdir build; touch build/out new")
	if err := tree.Set(adding(files{"a": "clash"})); !errors.Is(err, patch.ErrConflict) {
		t.Errorf("got %v, want a conflict", err)
	}
	wantChanged(t, tree, "new")
	check(t, tree.Set(nil))
	sh(t, tree.Dir(), "[ -e build/out ]; [ ! -e new ]")
}

func TestSetCarriesSubmodules(t *testing.T) {
	at := func(digit string) *patch.File {
		return &patch.File{Mode: patch.Submodule, Data: []byte("Subproject commit " + strings.Repeat(digit, 40) + "\n")}
	}
	from := worktree.Start{Diff: patch.Format([]patch.Change{{Path: "m", New: at("1")}})}
	tree := acquire(t, newPool(t, 1), from, worktree.Setup{})
	wantSound(t, tree)
	for _, changes := range [][]patch.Change{
		{{Path: "m", Old: at("1"), New: at("2")}},
		{{Path: "m", Old: at("1")}, {Path: "n", New: at("1")}},
		{{Path: "m", Old: at("1")}, {Path: "m/vendored", New: &patch.File{}}},
		{{Path: "m", Old: at("1"), New: &patch.File{}}},
		nil,
	} {
		diff := patch.Format(changes)
		check(t, tree.Set(diff))
		if got := diffOf(t, tree); string(got) != string(diff) {
			t.Errorf("after Set with\n%s\nthe diff is\n%s", diff, got)
		}
	}
}

func TestRestore(t *testing.T) {
	const setup = `mkdir -p node_modules/p .venv/lib vendor; echo '*' >.venv/.gitignore
		echo setup | tee node_modules/p/x_test .venv/lib/x_test vendor/x_test`
	tree, _ := treeOf(t, files{
		".gitignore": "node_modules/\nlocal_test\n", "code": "old\n", "a_test": "a\n", "b_test": "b\n", "c_test": "c\n", "pkg/d_test": "d\n",
	}, scripted(setup, new(int)))
	outside := t.TempDir()
	testenv.Write(t, outside, files{"d_test": "outside\n", "e_test": "outside\n"})
	before := describe(t, outside, "")
	sh(t, tree.Dir(), `echo new >code; ln -sf `+outside+`/e_test a_test; rm -r b_test pkg; mkdir -p b_test/x; ln -s `+outside+` pkg
		mkdir hidden; touch hidden/x_test excluded_test local_test node_modules/p/y_test .venv/lib/y_test; mkfifo pipe_test
		echo hidden/ >>.gitignore; echo excluded_test >.git/info/exclude; chmod 555 hidden`)

	recorded := patch.Format([]patch.Change{
		{Path: "code", Old: &patch.File{Data: []byte("old\n")}, New: &patch.File{Data: []byte("recorded\n")}},
		{Path: "c_test", Old: &patch.File{Data: []byte("c\n")}},
		{Path: "new/f_test", New: &patch.File{Data: []byte("f\n")}},
	})
	check(t, tree.Restore(recorded, func(path string) bool { return strings.HasSuffix(path, "_test") }))

	const want = "./.venv/lib/x_test ./.venv/lib/y_test ./a_test ./b_test ./new/f_test ./node_modules/p/x_test ./node_modules/p/y_test " +
		"./pkg/d_test ./vendor/x_test new a b d f"
	if got := sh(t, tree.Dir(), "echo $(find . -name '*_test' | sort) $(cat code a_test b_test pkg/d_test new/f_test)"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if d := cmp.Diff(before, describe(t, outside, "")); d != "" {
		t.Errorf("a symlink was followed:\n%s", d)
	}
}
