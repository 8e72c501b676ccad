package importer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

// fork saves the story's log and goes on in a copy of it, whose name sorts as given.
func (s *story) fork(name string) {
	s.save()
	s.log, s.session.ID = filepath.Join(filepath.Dir(s.log), name+".jsonl"), s.session.ID+name
}

func (s *story) importFolder() (turns []string) {
	s.Helper()
	s.save()
	report, err := Import(s.Context(), Options{Sessions: []string{filepath.Dir(s.log)}, Repo: s.repo, Out: s.out, NoVerify: true})
	must(s.T, err)
	for _, c := range report.Cases {
		turns = append(turns, fmt.Sprintf("%d-%d", c.FirstTurn, c.LastTurn))
	}
	return turns
}

func TestCopiesOfOneWorkGiveOneCase(t *testing.T) {
	for _, name := range []string{"a-first", "z-last"} {
		for want, goOn := range map[string]func(*story){
			"[1-1]": func(s *story) { s.prompt("Why?"); s.reply("Because.") },
			"[1-2]": func(s *story) { s.prompt("And more"); s.edit("a", "second", "third"); s.commit("Count", nil) },
		} {
			t.Run(name+want, func(t *testing.T) {
				s := newStory(t, files{"a": "the first\n"})
				s.prompt("Count on")
				s.edit("a", "first", "second")
				s.fork(name)
				goOn(s)
				if got := fmt.Sprint(s.importFolder(), s.importFolder()); got != want+" []" {
					t.Errorf("two imports give %s, want %s and none", got, want)
				}
			})
		}
	}
}

func TestSessionsThatOnlyLookAlikeAreNoCopies(t *testing.T) {
	s := newStory(t, files{"api/config": "the first\n", "web/config": "the first\n"})
	for _, part := range []string{"api", "web"} {
		s.session.Events, s.turn = nil, 0
		s.prompt("Count on in " + part)
		s.edit(part+"/config", "first", "second")
		s.commit("Count", nil)
		s.cases("1-1 verified")
		s.fork(part)
	}
}

func TestATurnThatAReaderOnceMissedGivesItsCase(t *testing.T) {
	s := newStory(t, files{"a": "the first\n", "b": "the first\n"})
	for _, name := range []string{"a", "b"} {
		s.prompt("Count on in " + name)
		s.edit(name, "first", "second")
		s.commit("Count", nil)
	}
	all := s.session.Events
	s.session.Events = slices.DeleteFunc(slices.Clone(all), func(e session.Event) bool { return e.Turn == "1" })
	s.cases("1-1 verified")
	s.session.Events = all
	s.wantFiles(s.cases("1-1 verified")[0], "final.diff", files{"a": "the second\n", "b": "the first\n"})
}

func TestALaterCopyAddsOnlyItsOwnWork(t *testing.T) {
	s := newStory(t, files{"a": "the first\n"})
	s.prompt("Count on")
	s.edit("a", "first", "second")
	s.cases("1-1 estimated")
	s.fork("later")
	s.prompt("And more")
	s.edit("a", "second", "third")
	s.wantFiles(s.cases("2-2 estimated")[0], "", files{"a": "the second\n"})
}

func TestALongerCopyThatGivesNoCaseLeavesTheShorterOne(t *testing.T) {
	s := newStory(t, files{"a": "the first\n"})
	s.prompt("Count on")
	s.edit("a", "first", "second")
	s.fork("z")
	s.prompt("Add the key")
	s.edit("a", "second", testenv.FakeKey("ghp_", 36))
	if got := fmt.Sprint(s.importFolder()); got != "[1-1]" {
		t.Errorf("got %s", got)
	}
}

func TestAFixtureIsKnownThoughItsTurnsAreNumberedAnew(t *testing.T) {
	s := newStory(t, files{"a": "the first\n", "b": "the first\n"})
	s.prompt("Count on")
	s.edit("a", "first", "second")
	split := len(s.session.Events)
	s.edit("b", "first", "second")
	s.commit("Count", nil)
	dir := s.cases("1-1 verified")[0].Dir
	edited := strings.Replace(testenv.Read(t, dir, "session.jsonl"), "Count on", "Count to two", 1)
	testenv.Write(t, dir, files{"session.jsonl": edited})

	// A reader now finds a turn before it, and a message in its middle.
	events := slices.Insert(s.session.Events, split, session.Event{Kind: session.KindPrompt, Text: "b too"})
	s.session.Events = nil
	s.session.Append(session.Event{Kind: session.KindPrompt, Turn: "0", Text: "Hello"})
	for i, e := range events {
		if e.Seq = 0; i >= split {
			e.Turn = "2"
		}
		s.session.Append(e)
	}
	if s.wantSkip("turns 2-3: already imported as " + dir); testenv.Read(t, dir, "session.jsonl") != edited {
		t.Error("the user's edit is lost")
	}
}

func TestAnUnchangedLogIsNotReadAgain(t *testing.T) {
	s := newStory(t, files{"a": "the first\n"})
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	s.prompt("Count on")
	s.edit("a", "first", "second")
	dir := s.cases("1-1 estimated")[0].Dir
	info, err := os.Stat(s.log)
	must(t, err)
	must(t, os.WriteFile(s.log, make([]byte, info.Size()), 0o600))
	must(t, os.Chtimes(s.log, info.ModTime(), info.ModTime()))
	again := func() (Report, error) {
		return Import(t.Context(), Options{Sessions: []string{s.log}, Repo: s.repo, Out: s.out, NoVerify: true})
	}
	must(t, os.Rename(dir, dir+"-renamed"))
	if report, err := again(); err != nil || len(report.Skipped) != 1 || report.Skipped[0].Existing != dir+"-renamed" {
		t.Errorf("got %+v, %v", report, err)
	}
	must(t, os.RemoveAll(dir+"-renamed"))
	if _, err := again(); err == nil {
		t.Error("the log of a deleted fixture was not read")
	}
}

func TestASkippedLogIsReadAgainOnceThereAreOtherCommits(t *testing.T) {
	s := newStory(t, files{"a": "one\n"})
	s.sh("git checkout -qb side")
	s.commit("Side", files{"a": "unseen\n"})
	s.prompt("Count on")
	s.edit("a", "unseen", "two")
	bundle := filepath.Join(t.TempDir(), "bundle")
	s.sh("git bundle create -q " + bundle + " side; git checkout -qf main; git branch -qD side; git reflog expire --expire=all --all")
	s.wantSkip("fit no commit")
	s.sh("git fetch -q " + bundle + " side:side")
	if report, err := Import(t.Context(), Options{Sessions: []string{s.log}, Repo: s.repo, Out: s.out, NoVerify: true}); err != nil || len(report.Cases) != 1 {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestAnInterruptedImportKeepsWhatItFinished(t *testing.T) {
	s := newStory(t, files{"a": "the first\n"})
	s.prompt("Count on")
	s.edit("a", "first", "second")
	s.commit("Count", nil)
	s.fork("z")
	s.prompt("And more")
	s.edit("a", "second", "third")
	s.save()
	ctx, interrupt := context.WithCancel(t.Context())
	report, err := Import(ctx, Options{Sessions: []string{filepath.Dir(s.log)}, Repo: s.repo, Out: s.out, NoVerify: true, Progress: func(Progress) { interrupt() }})
	if !errors.Is(err, context.Canceled) || len(report.Cases) != 1 {
		t.Fatalf("got %+v, %v", report, err)
	}
	s.wantFiles(report.Cases[0], "final.diff", files{"a": "the second\n"})
	if got := fmt.Sprint(s.importFolder()); got != "[2-2]" {
		t.Errorf("the next import adds %s", got)
	}
}
