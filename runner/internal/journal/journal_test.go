package journal

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"replaybench/internal/disk/layout"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func add(t *testing.T, f *Folder, index int) {
	t.Helper()
	trial := record.Trial{Index: index, Dir: fmt.Sprint("trials/", index)}
	if saved, err := f.Append(trial, map[string][]byte{"turns/1.diff": fmt.Append(nil, "diff ", index)}); !saved || err != nil {
		t.Errorf("saved %t: %v", saved, err)
	}
}

// stored returns a closed folder in which trials 1 to n ended side by side.
func stored(t *testing.T, n int) (dir string) {
	t.Helper()
	dir = t.TempDir()
	f, _, err := Lock(dir)
	must(t, err)
	must(t, f.Save(&record.Run{Schema: layout.Schema}))
	var trials sync.WaitGroup
	for index := range n {
		trials.Go(func() { add(t, f, index+1) })
	}
	trials.Wait()
	must(t, f.Close())
	return dir
}

func recovered(t *testing.T, dir string) (*Folder, []record.Trial, error) {
	t.Helper()
	f, _, err := Lock(dir)
	must(t, err)
	t.Cleanup(func() { _ = f.Close() })
	trials, err := f.Recover()
	return f, trials, err
}

func TestAJournalCutAtAnyByteKeepsItsWholeLines(t *testing.T) {
	dir := stored(t, 2)
	whole := testenv.Read(t, dir, layout.Journal)
	for size := range len(whole) + 1 {
		testenv.Write(t, dir, map[string]string{layout.Journal: whole[:size]})
		f, trials, err := recovered(t, dir)
		if want := strings.Count(whole[:size], "\n"); len(trials) != want || err != nil {
			t.Fatalf("cut at %d: %d trials and %v, want %d", size, len(trials), err, want)
		}
		add(t, f, 9)
		if again, err := f.Recover(); len(again) != len(trials)+1 || err != nil {
			t.Fatalf("cut at %d: %d trials and %v after one more", size, len(again), err)
		}
		must(t, f.Close())
	}
}

func TestLostAndTornFilesAreMadeAgain(t *testing.T) {
	dir := stored(t, 20)
	must(t, os.RemoveAll(filepath.Join(dir, "trials/3")))
	testenv.Write(t, dir, map[string]string{"trials/4/turns/1.diff": "", "trials/5/turns/1.diff": "diff ?"})
	if _, trials, err := recovered(t, dir); len(trials) != 20 || err != nil {
		t.Fatalf("%d trials and %v", len(trials), err)
	}
	for _, index := range []string{"3", "4", "5"} {
		if got := testenv.Read(t, dir, "trials", index, "turns/1.diff"); got != "diff "+index {
			t.Errorf("trial %s has %q", index, got)
		}
	}
}

func TestADamagedLineIsNamedUnlessItIsTheLast(t *testing.T) {
	for _, bad := range []string{"\x00\x00}\n", `{"trial":{"index":1,"dir":"../out"}}` + "\n", `{"trial":{"index":1,"dir":"trials/a"},"files":{"../../x":""}}` + "\n"} {
		dir := stored(t, 1)
		good := testenv.Read(t, dir, layout.Journal)
		testenv.Write(t, dir, map[string]string{layout.Journal: good + bad})
		f, trials, err := recovered(t, dir)
		if len(trials) != 1 || err != nil {
			t.Errorf("%q at the end: %d trials and %v", bad, len(trials), err)
		}
		testenv.Write(t, dir, map[string]string{layout.Journal: bad + good})
		if _, err := f.Recover(); err == nil || !strings.Contains(err.Error(), "journal.jsonl:1: the line is damaged") {
			t.Errorf("%q at the start: %v", bad, err)
		}
	}
}

func TestAFolderInUseOrOfTheUsersIsRefused(t *testing.T) {
	busy, own := stored(t, 1), t.TempDir()
	_, _, _ = recovered(t, busy)
	testenv.Write(t, own, map[string]string{"notes.txt": "mine"})
	for dir, want := range map[string]string{busy: "another run is using", own: "holds notes.txt and no run"} {
		if _, _, err := Lock(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
