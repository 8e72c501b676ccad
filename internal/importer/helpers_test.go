package importer

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

// recordedRoot is where the stories' sessions say that they ran.
const recordedRoot = "/home/ann/src/app"

// A story acts a session out in a real repository, and records it.
type story struct {
	*testing.T
	repo, out, log string
	session        session.Session
	turn           int
	clock          time.Time
	// live makes events take the real time, as snapshots do.
	live bool
}

func newStory(t *testing.T, files map[string]string) *story {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	s := &story{
		T: t, repo: t.TempDir(), out: t.TempDir(), log: filepath.Join(t.TempDir(), "log.jsonl"), clock: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC),
		session: session.Session{ID: "0a1b2c3d-0000-4000-8000-000000000001", Format: "test", Dir: recordedRoot},
	}
	s.sh("git init -q -b main")
	s.commit("Start", files)
	return s
}

// sh runs a script in the repository, unrecorded, at the story's time.
func (s *story) sh(script string) string {
	s.Helper()
	date := s.tick().Format(time.RFC3339)
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = s.repo, append(testenv.Vars(os.DevNull), "PATH="+os.Getenv("PATH"), "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (s *story) tick() time.Time {
	if s.clock = s.clock.Add(time.Minute); s.live {
		return time.Now()
	}
	return s.clock
}

// commit is the user's own commit of everything.
func (s *story) commit(subject string, files map[string]string) string {
	s.Helper()
	testenv.Write(s, s.repo, files)
	return s.sh("git add -A; git commit -q --allow-empty -m '" + subject + "'; git rev-parse HEAD")
}

func (s *story) add(e session.Event) {
	e.Turn, e.Time = strconv.Itoa(s.turn), s.tick().Format(time.RFC3339Nano)
	s.session.Append(e)
}

func (s *story) prompt(text string) {
	s.turn++
	s.add(session.Event{Kind: session.KindPrompt, Text: text})
	s.add(session.Event{Kind: session.KindUsage, Usage: session.Usage{Output: 10}})
}

func (s *story) reply(text string) {
	s.add(session.Event{Kind: session.KindReply, Text: text, Final: true})
}

func (s *story) call(call, result session.Event) {
	call.Kind, result.Kind, result.Outcome = session.KindCall, session.KindResult, session.Succeeded
	call.ID = strconv.Itoa(len(s.session.Events))
	result.ID = call.ID
	s.add(call)
	s.add(result)
}

func (s *story) read(path string) {
	text := testenv.Read(s, s.repo, path)
	s.call(session.Event{Tool: "Read"}, session.Event{Text: text, View: &session.View{Path: recordedRoot + "/" + path, Line: 1, Text: text, Whole: true}})
}

// edit replaces text in a file, or with no old text writes it.
func (s *story) edit(path, old, replacement string) {
	e, text := session.Edit{Op: session.EditWrite, Path: recordedRoot + "/" + path, New: replacement}, replacement
	if old != "" {
		e.Op, e.Old, text = session.EditReplace, old, strings.Replace(testenv.Read(s, s.repo, path), old, replacement, 1)
	}
	testenv.Write(s, s.repo, map[string]string{path: text})
	s.call(session.Event{Tool: "Edit", Edits: []session.Edit{e}}, session.Event{})
}

// run is a command of the agent's. claim only records one.
func (s *story) run(script string) {
	output := s.sh(script)
	s.clock = s.clock.Add(-time.Minute) // a commit that it makes is as old as the call
	s.claim(script, output)
}

func (s *story) claim(script, output string) {
	s.call(session.Event{Tool: "Bash", Action: session.ActionRun, Command: script}, session.Event{Text: output})
}

func (s *story) save() {
	var log bytes.Buffer
	must(s.T, session.WriteLog(&log, &s.session))
	must(s.T, os.WriteFile(s.log, log.Bytes(), 0o600))
}

func (s *story) importWith(o Options) Report {
	s.Helper()
	s.save()
	o.Sessions, o.Repo, o.Out = []string{s.log}, s.repo, s.out
	report, err := Import(s.Context(), o)
	must(s.T, err)
	return report
}

// cases imports without trying checks, and wants these turns and trusts, as in "1-2 verified".
func (s *story) cases(want ...string) []Case {
	s.Helper()
	report := s.importWith(Options{NoVerify: true})
	var got []string
	for _, c := range report.Cases {
		got = append(got, fmt.Sprintf("%d-%d %s", c.FirstTurn, c.LastTurn, c.Tree))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.Fatalf("got cases %q, want %q\n%+v", got, want, report)
	}
	return report.Cases
}

func (s *story) wantSkip(reason string) {
	s.Helper()
	if r := s.importWith(Options{NoVerify: true}); len(r.Cases) > 0 || len(r.Skipped) != 1 || !strings.Contains(r.Skipped[0].Reason, reason) {
		s.Errorf("got %+v, want only a skip for %q", r, reason)
	}
}

func (s *story) load(c Case) *fixtures.Fixture {
	s.Helper()
	f, err := fixtures.Load(c.Dir)
	must(s.T, err)
	return f
}

// wantFiles builds a case's files with real git, in a fresh clone of main: the
// start, or with the name of a diff what that leads to. "" wants no such file.
func (s *story) wantFiles(c Case, diff string, want map[string]string) {
	s.Helper()
	clone := s.TempDir()
	testenv.Git(s, clone, "clone", "-q", "--no-local", "--single-branch", "-b", "main", s.repo, ".")
	testenv.Git(s, clone, "checkout", "-q", s.load(c).Base)
	if _, err := os.Stat(filepath.Join(c.Dir, "start.diff")); err == nil {
		testenv.Git(s, clone, "apply", filepath.Join(c.Dir, "start.diff"))
	}
	if diff != "" {
		testenv.Git(s, clone, "apply", filepath.Join(c.Dir, diff))
	}
	for path, text := range want {
		if got, _ := os.ReadFile(filepath.Join(clone, path)); string(got) != text {
			s.Errorf("%s, after %q: %s is %q, want %q", c.Name, diff, path, got, text)
		}
	}
}

type files = map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
