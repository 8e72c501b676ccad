package snapshot

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/testkit/testenv"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func fire(tb testing.TB, dir, event string) {
	tb.Helper()
	tb.Setenv("HOME", dir+"/no-home")
	tb.Setenv("XDG_CONFIG_HOME", "")
	must(tb, Hook(tb.Context(), strings.NewReader(fmt.Sprintf(`{"session_id":"../s","hook_event_name":%q,"cwd":%q}`, event, dir))))
}

func taken(t *testing.T, dir string) []Snapshot {
	t.Helper()
	repo, err := git.Open(dir)
	must(t, err)
	return List(repo, "../s")
}

// allButSnapshots returns the content and time of every other file.
func allButSnapshots(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(path, "snapshots-v1") {
			info, _ := entry.Info()
			files[path] = info.ModTime().String() + testenv.Read(t, path)
		}
		return err
	}))
	return files
}

func TestASnapshotIsExactLeavesNoTraceAndOutlivesItsBranch(t *testing.T) {
	dir, base := testenv.Repo(t, map[string]string{"kept": "k", "gone": "g", "edited": "1", ".gitignore": "*.log\n", ".gitattributes": "*.txt text\n"})
	testenv.Git(t, dir, "checkout", "-qb", "feature")
	head := testenv.Commit(t, dir, map[string]string{"sub/committed": "c"})
	testenv.Write(t, dir, map[string]string{"edited": "2", "odd \"\n\\name": "o", "dos.txt": "a\r\n", "run": "r", "x.log": "l", "kept": "k", "huge": strings.Repeat("x", largestUntracked+1)})
	must(t, os.Remove(dir+"/gone"))
	must(t, os.Chmod(dir+"/run", 0o755))
	must(t, os.Symlink("kept", dir+"/link"))

	before := allButSnapshots(t, dir)
	fire(t, dir+"/sub", turnStarts)
	fire(t, dir, "PreToolUse")
	if diff := cmp.Diff(before, allButSnapshots(t, dir)); diff != "" {
		t.Errorf("the hook changed the repository:\n%.2000s", diff)
	}
	for _, command := range []string{"checkout -qf main", "branch -qD feature", "clean -qfdx", "reflog expire --expire=now --all", "gc -q --prune=now"} {
		testenv.Git(t, dir, strings.Fields(command)...)
	}
	list := taken(t, dir)
	if len(list) != 1 || list[0].Head != head || list[0].Base != base || list[0].End || fmt.Sprint(list[0].Omitted) != "[huge]" {
		t.Fatalf("got %+v", list)
	}
	files, err := list[0].Read()
	must(t, err)
	regular := func(text string) *patch.File { return &patch.File{Mode: patch.Regular, Data: []byte(text)} }
	want := map[string]*patch.File{
		"gone": nil, "edited": regular("2"), "sub/committed": regular("c"), "odd \"\n\\name": regular("o"), "dos.txt": regular("a\n"),
		"run": {Mode: patch.Executable, Data: []byte("r")}, "link": {Mode: patch.Symlink, Data: []byte("kept")},
	}
	if diff := cmp.Diff(want, files); diff != "" {
		t.Error(diff)
	}
}

func TestARepositoryWithNoCommit(t *testing.T) {
	dir := t.TempDir()
	testenv.Git(t, dir, "init", "-q")
	testenv.Write(t, dir, map[string]string{"a": "1"})
	fire(t, dir, turnEnds)
	if s := taken(t, dir)[0]; s.Base != "" || !s.End || len(s.Files) != 1 {
		t.Errorf("got %+v", s)
	}
}

func TestPruningTakesTheOldestFirst(t *testing.T) {
	dir, _ := testenv.Repo(t, nil)
	testenv.Write(t, dir, map[string]string{"shared": "s", "a": "old"})
	fire(t, dir, turnStarts)
	s := taken(t, dir)[0].store
	must(t, filepath.WalkDir(string(s), func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
	}))
	testenv.Write(t, dir, map[string]string{"a": "new"})
	fire(t, dir, turnEnds)

	must(t, s.prune(time.Time{}, 3*4096))
	list := taken(t, dir)
	if len(list) != 1 {
		t.Fatalf("%d snapshots are left", len(list))
	}
	if files, err := list[0].Read(); err != nil || string(files["a"].Data) != "new" || files["shared"] == nil {
		t.Errorf("got %v, %v", files, err)
	}
	if must(t, s.prune(time.Now().Add(time.Minute), mostStored)); taken(t, dir) != nil {
		t.Error("an expired snapshot is left")
	}
}

func TestInstall(t *testing.T) {
	root := t.TempDir()
	const own = "{\n\t\"z\": 1.50,\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\n\t\t\t\t\"hooks\": [\"a && b\"]}]},\"a\": true}"
	for _, settings := range []string{"", own, "\ufeff{}", `{"hooks": null}`} {
		if settings != "" {
			testenv.Write(t, root, map[string]string{SettingsFile: settings})
		}
		for _, want := range []bool{true, false} {
			if added, err := Install(root); err != nil || added != want {
				t.Fatalf("%q: added %v, %v", settings, added, err)
			}
		}
		got := testenv.Read(t, root, SettingsFile)
		if strings.Count(got, "replaybench snapshot") != 2 {
			t.Errorf("got %s", got)
		}
		if settings == own && (!strings.HasPrefix(got, own[:55]) || !strings.Contains(got, `"a && b"`) || !strings.HasSuffix(got, "\t\"a\": true\n}\n")) {
			t.Errorf("the user's settings changed: %s", got)
		}
	}
	for settings, want := range map[string]string{"{\n,}": "settings.json:2:", "[]": "not a JSON object", `{"hooks":{"Stop":1}}`: `"Stop" a list`} {
		testenv.Write(t, root, map[string]string{SettingsFile: settings})
		if _, err := Install(root); err == nil || !strings.Contains(err.Error(), want) || testenv.Read(t, root, SettingsFile) != settings {
			t.Errorf("%q: got %v", settings, err)
		}
	}
}

func BenchmarkHook(b *testing.B) {
	files := map[string]string{}
	for i := range 5000 {
		files[fmt.Sprintf("d%d/f%d", i%100, i)] = strings.Repeat(fmt.Sprintln(i), 400)
	}
	dir, _ := testenv.Repo(b, files)
	time.Sleep(time.Second) // git rereads the files that are as new as its index
	testenv.Git(b, dir, "update-index", "--really-refresh", "--force-write-index")
	for i := range 8 {
		testenv.Write(b, dir, map[string]string{fmt.Sprintf("d%d/f%d", i, i): "edited"})
	}
	for b.Loop() {
		fire(b, dir, turnEnds)
	}
}
