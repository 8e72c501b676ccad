package patch_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/testkit/testenv"
)

type tree map[string]*patch.File

func (t tree) read(path string) (*patch.File, error) { return t[path], nil }

var paths = []string{
	"a", "a/b", "a/b/c", "d/e", "with space", "x b/x", "trailing ", " leading", "two  spaces", `quo"te`, `back\slash`, "tab\t", "new\nline", "é",
	"-dash", "dev/null", "x 2020-01-01 00:00:00 +0000",
}

var anyFile = rapid.Custom(func(t *rapid.T) *patch.File {
	mode := rapid.SampledFrom([]patch.Mode{patch.Regular, patch.Regular, patch.Executable, patch.Symlink}).Draw(t, "mode")
	if mode == patch.Symlink {
		return &patch.File{Mode: mode, Data: []byte(rapid.SampledFrom([]string{"nowhere", "../out", "/abs"}).Draw(t, "target"))}
	}
	piece := rapid.SampledFrom([]string{
		"a\n", "b\n", "\n", "c\r\n", "no end", "caf\xe9\n", "\x00", "-- a/x\n", "++ b/x\n", "\\ No newline\n", "@@ -1 +1 @@\n",
		"1\n2\n3\n4\n5\n6\n7\n", strings.Repeat("long line of text\n", 40),
	})
	return &patch.File{Mode: mode, Data: []byte(strings.Join(rapid.SliceOfN(piece, 0, 5).Draw(t, "pieces"), ""))}
})

// vary edits, deletes, moves and adds files.
func vary(t *rapid.T, from tree) tree {
	to := maps.Clone(from)
	for range rapid.IntRange(3, 12).Draw(t, "steps") {
		path, other := rapid.SampledFrom(paths).Draw(t, "path"), rapid.SampledFrom(paths).Draw(t, "other")
		file := anyFile.Draw(t, "file")
		if source := to[other]; source != nil && rapid.Bool().Draw(t, "move") {
			delete(to, other)
			if file.Mode == patch.Regular || file.Mode == patch.Symlink || source.Mode == patch.Symlink {
				file = source
			} else {
				file.Data = slices.Concat(file.Data, source.Data, file.Data)
			}
		}
		maps.DeleteFunc(to, func(p string, _ *patch.File) bool {
			return strings.HasPrefix(p, path+"/") || strings.HasPrefix(path, p+"/")
		})
		to[path] = file
	}
	return to
}

func changesBetween(from, to tree) []patch.Change {
	var changes []patch.Change
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !from[path].Equal(to[path]) {
			changes = append(changes, patch.Change{Path: path, Old: from[path], New: to[path]})
		}
	}
	return changes
}

func TestPatchesAgreeWithGit(t *testing.T) {
	dir, empty := testenv.Repo(t, nil)
	scratch := filepath.Join(t.TempDir(), "patch")
	repo, err := git.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(rt *rapid.T) {
		from := vary(rt, tree{})
		to := vary(rt, from)
		want := changesBetween(from, to)
		ours := patch.Format(want)
		same := func(what string, got []patch.Change, err error) {
			if err != nil || !cmp.Equal(want, got) {
				rt.Fatalf("%s: %v\n%s\n%s", what, err, cmp.Diff(want, got), ours)
			}
		}
		testenv.Git(t, dir, "reset", "-q", "--hard", empty)
		var commits []string
		for _, diff := range [][]byte{patch.Format(changesBetween(nil, from)), ours} {
			testenv.Write(t, filepath.Dir(scratch), map[string]string{"patch": string(diff)})
			testenv.Git(t, dir, "apply", "--allow-empty", scratch)
			commits = append(commits, testenv.Commit(t, dir, nil))
		}
		same("git apply of our patch", changesBetween(committed(t, repo, commits[0]), committed(t, repo, commits[1])), nil)
		got, err := patch.Apply(ours, from.read)
		same("our patch", got, err)

		finds := rapid.SampledFrom([]string{"--no-renames", "-M", "-C"}).Draw(rt, "finds")
		testenv.Git(t, dir, "diff", "--binary", finds, "--output="+scratch, commits[0], commits[1])
		gits, _ := os.ReadFile(scratch)
		got, err = patch.Apply(gits, from.read)
		same("git's patch\n"+string(gits), got, err)

		shuffled := rapid.Permutation(want).Draw(rt, "order")
		if again := patch.Format(shuffled); string(again) != string(ours) {
			rt.Fatalf("the order of the changes matters:\n%s", again)
		}
	})
}

// committed reads those of the test's paths that a commit holds.
func committed(t *testing.T, repo *git.Repo, commit string) tree {
	t.Helper()
	files := tree{}
	for _, path := range paths {
		var err error
		if files[path], err = repo.File(commit, path); err != nil {
			t.Fatal(err)
		}
	}
	return files
}
