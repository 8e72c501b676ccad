package patch_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"replaybench/internal/git/patch"
)

var sample = tree{
	"a":    {Mode: patch.Regular, Data: []byte("1\n2\n")},
	"bin":  {Mode: patch.Regular, Data: []byte("\x00")},
	"link": {Mode: patch.Symlink, Data: []byte("/etc")},
}

func creating(path string) string {
	return string(patch.Format([]patch.Change{{Path: path, New: &patch.File{Data: []byte("x\n")}}}))
}

const header = "diff --git a/a b/a\n--- a/a\n+++ b/a\n"

var refused = map[string]error{
	"Here is the fix.\n":             patch.ErrNotPatch,
	header:                           patch.ErrNotPatch,
	header + "@@ -1,2 +1,2 @@\n-1\n": patch.ErrNotPatch,
	creating("../x"):                 patch.ErrUnsafePath,
	creating("d/../../x"):            patch.ErrUnsafePath,
	creating(".git/hooks/x"):         patch.ErrUnsafePath,
	creating("d/.GIT/config"):        patch.ErrUnsafePath,
	creating(".g\u200cit/config"):    patch.ErrUnsafePath,
	creating("link/passwd"):          patch.ErrConflict,
	creating("a"):                    patch.ErrConflict,
	header + "@@ -1 +1 @@\n-9\n+8\n": patch.ErrConflict,

	"--- /dev/null\n+++ /etc/x\n@@ -0,0 +1 @@\n+x\n":           patch.ErrUnsafePath,
	"diff --git a/a b/b\nrename from a\nrename to ../b\n":      patch.ErrUnsafePath,
	"diff --git a/a b/bin\nrename from a\nrename to bin\n":     patch.ErrConflict,
	"diff --git a/a b/a\ndeleted file mode 100644\n":           patch.ErrConflict,
	"diff --git a/no b/no\nold mode 100644\nnew mode 100755\n": patch.ErrConflict,
	"diff --git a/x b/x\nnew file mode 40000\n":                patch.ErrNotPatch,

	string(patch.Format([]patch.Change{{Path: "bin", Old: &patch.File{Data: []byte("\x00other")}, New: &patch.File{}}})): patch.ErrConflict,
}

func TestApplyRefuses(t *testing.T) {
	for diff, want := range refused {
		if _, err := patch.Apply([]byte(diff), sample.read); !errors.Is(err, want) {
			t.Errorf("got %v, want %v for\n%s", err, want, diff)
		}
	}
	_, err := patch.Apply([]byte("diff --git a/bin b/bin\nBinary files a/bin and b/bin differ\n"), sample.read)
	if err == nil || !strings.Contains(err.Error(), "--binary") {
		t.Errorf("a binary patch without content: got %v", err)
	}
}

func TestApplyReadsOtherDialects(t *testing.T) {
	for diff, want := range map[string]string{
		"--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n 1\n-2\n+3\n":                   "1\n3\n",
		"Subject: fix\n\n" + header + "@@ -1,0 +2 @@\n+x\n":                 "1\nx\n2\n",
		header + "@@ -0,0 +1 @@\n+x\n":                                      "x\n1\n2\n",
		header + "@@ -1 +1 @@\n-1\n+x\n" + header + "@@ -1 +1 @@\n-x\n+y\n": "y\n2\n",
	} {
		changes, err := patch.Apply([]byte(diff), sample.read)
		if err != nil || len(changes) != 1 || string(changes[0].New.Data) != want {
			t.Errorf("got %v, %v; want %q from\n%s", changes, err, want, diff)
		}
	}
}

func TestPaths(t *testing.T) {
	diff := patch.Format([]patch.Change{{Path: "a", Old: sample["a"]}, {Path: "z", New: sample["a"]}, {Path: "m", New: sample["bin"]}})
	if got, err := patch.Paths(diff); err != nil || !slices.Equal(got, []string{"a", "m", "z"}) || !strings.Contains(string(diff), "rename from a") {
		t.Errorf("got %q, %v from\n%s", got, err, diff)
	}
	if got, err := patch.Paths([]byte("\n")); err != nil || got != nil {
		t.Errorf("a blank patch: got %q, %v", got, err)
	}
}

func FuzzApply(f *testing.F) {
	for diff := range refused {
		f.Add([]byte(diff))
	}
	f.Add([]byte(creating("new") + header + "@@ -1 +1 @@\n-1\n+x\n"))
	f.Fuzz(func(t *testing.T, diff []byte) {
		changes, err := patch.Apply(diff, sample.read)
		if err != nil {
			return
		}
		again, err := patch.Apply(patch.Format(changes), sample.read)
		same := func(a, b patch.Change) bool { return a.Path == b.Path && a.New.Equal(b.New) }
		if err != nil || !slices.EqualFunc(changes, again, same) {
			t.Errorf("%v: the changes do not survive as\n%s", err, patch.Format(changes))
		}
	})
}
