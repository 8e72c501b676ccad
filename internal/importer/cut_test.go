package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

func TestASessionIsCutAtCommitsAndKeepsItsContext(t *testing.T) {
	s := newStory(t, files{"a": "alpha one\n", "b": "beta one\n"})
	base := s.sh("git rev-parse HEAD")
	s.prompt("What is wrong in " + recordedRoot + "/a?")
	s.read("a")
	s.reply("It says one. Shall I change it?")
	s.prompt("yes")
	s.edit("a", "alpha one", "alpha two")
	s.prompt("push what we have")
	s.claim("git push", "")
	s.prompt("and b too")
	s.read("b")
	s.edit("b", "beta one", "beta two")
	s.prompt("commit that")
	s.run("git commit -qam 'Count up to two'")
	first := s.sh("git rev-parse HEAD")
	s.prompt("now remove the file b")
	s.run("git rm -q b")
	s.prompt("open a PR")
	s.claim("gh pr create", "")
	second := s.commit("Drop", nil)

	cases := s.cases("2-4 verified", "6-6 verified")
	if c := cases[0]; c.Name != "count-up-to-two" || c.StartCommit != base || c.ResultCommit != first || cases[1].StartCommit != first || cases[1].ResultCommit != second {
		t.Errorf("got %+v", cases)
	}
	f := s.load(cases[0])
	turns := f.Session.Turns()
	if len(turns) != 3 || f.ReplayFrom != 2 || turns[0].Prompt != "What is wrong in /repo/a?" || !strings.Contains(turns[0].Reply, "Shall I") ||
		turns[0].Calls != nil || turns[2].Prompt != "and b too" || turns[2].Usage.Output != 10 || f.Session.Dir != "/repo" {
		t.Errorf("got %+v", turns)
	}
	s.wantFiles(cases[0], "turns/2.diff", files{"a": "alpha two\n", "b": "beta one\n"})
	s.wantFiles(cases[0], "final.diff", files{"a": "alpha two\n", "b": "beta two\n"})
	s.wantFiles(cases[1], "final.diff", files{"a": "alpha two\n", "b": ""})
}

func TestTheStartIsFoundByContentAndOutlivesItsBranch(t *testing.T) {
	s := newStory(t, files{"a": "on main\n"})
	s.sh("git checkout -qb feature")
	stoodOn := s.commit("Feature", files{"a": "on the branch\n"})
	s.sh("git checkout -q main")
	s.commit("Newer", files{"other": "x\n"})
	s.sh("git checkout -q feature")
	s.prompt("improve it")
	s.edit("a", "on the branch", "improved")

	c := s.cases("1-1 estimated")[0]
	s.sh("git checkout -qf main; git branch -qD feature")
	if c.StartCommit != stoodOn {
		t.Errorf("starts at %s", c.StartCommit)
	}
	s.wantFiles(c, "", files{"a": "on the branch\n", "other": ""})
	s.wantFiles(c, "final.diff", files{"a": "improved\n"})
}

func TestADirtyStartIsRebuiltAndNeverVerified(t *testing.T) {
	for name, act := range map[string]func(*story){
		"from a whole read":       func(s *story) { s.read("a"); s.edit("a", "by hand", "by agent") },
		"from the commit, undone": func(s *story) { s.edit("a", "by hand", "by agent"); s.commit("Both", nil) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, files{"a": "first line\n"})
			testenv.Write(t, s.repo, files{"a": "first line\nby hand\n"})
			s.prompt("finish my change")
			act(s)
			c := s.cases("1-1 estimated")[0]
			s.wantFiles(c, "", files{"a": "first line\nby hand\n"})
			s.wantFiles(c, "final.diff", files{"a": "first line\nby agent\n"})
		})
	}
}

func TestTheResultIsOnlyTheAgentsWork(t *testing.T) {
	s := newStory(t, files{"a": "one\n", ".gitignore": "*.log\n"})
	s.prompt("change a")
	s.edit("a", "one", "the second")
	s.edit("debug.log", "", "ignored\n")
	s.commit("All", files{"diary": "the user's own\n"})
	c := s.cases("1-1 estimated")[0]
	s.wantFiles(c, "final.diff", files{"a": "the second\n", "diary": "", "debug.log": ""})
	if !strings.Contains(c.Notes[0], "leaves out changes to diary") {
		t.Errorf("got notes %q", c.Notes)
	}
}

func TestAScratchFileAfterTheCommitDoesNotHideIt(t *testing.T) {
	s := newStory(t, files{"a": "one\n"})
	s.prompt("change a and open a pull request")
	s.edit("a", "one", "the second")
	s.run("git commit -qam Second")
	s.edit("body.md", "", "About this change\n")
	s.run("rm body.md")
	s.cases("1-1 verified")
}

func TestAFormatterIsNoDifference(t *testing.T) {
	s := newStory(t, files{"a.go": "package a\n"})
	s.prompt("add x")
	s.edit("a.go", "package a\n", "package a\nvar   x=1\n")
	s.run("gofmt -w a.go")
	s.prompt("make it 2")
	s.edit("a.go", "var x = 1", "var x = 2")
	s.commit("Add x", nil)
	s.wantFiles(s.cases("1-2 verified")[0], "turns/1.diff", files{"a.go": "package a\n\nvar x = 1\n"})
}

func TestRewrittenCommits(t *testing.T) {
	t.Run("amended with a later turn", func(t *testing.T) {
		s := newStory(t, files{"a": "one\n"})
		s.prompt("begin")
		s.edit("a", "one", "the second")
		s.run("git commit -qam Work")
		s.prompt("go on")
		s.edit("b", "", "another file\n")
		s.run("git add -A; git commit -q --amend --no-edit")
		s.sh("git reflog expire --expire=now --all")
		s.cases("1-2 verified")
	})
	t.Run("rebased over a change to the same file", func(t *testing.T) {
		const middle = "\n1\n2\n3\n4\n5\n6\n7\n"
		s := newStory(t, files{"a": "top" + middle + "end\n"})
		base := s.sh("git rev-parse HEAD; git checkout -qb feature")
		s.prompt("change the top")
		s.read("a")
		s.edit("a", "top", "the new top")
		s.commit("Top", nil)
		s.sh("git checkout -q main")
		s.commit("End", files{"a": "top" + middle + "upstream\n"})
		s.sh("git rebase -q main feature; git reflog expire --expire=now --all")
		c := s.cases("1-1 estimated")[0]
		if c.StartCommit != base {
			t.Errorf("starts at %s", c.StartCommit)
		}
		s.wantFiles(c, "final.diff", files{"a": "the new top" + middle + "end\n"})
	})
}

func TestATurnThatCannotBeRebuiltIsUnknown(t *testing.T) {
	s := newStory(t, files{"a": "b line\na line\n"})
	s.prompt("sort a")
	s.run("sort a > sorted; mv sorted a")
	s.prompt("add to it")
	s.run("echo 'c line' >> a; git commit -qam Sort")
	c := s.cases("1-2 estimated")[0]
	if turn := s.load(c).Turns[1]; turn.Known() {
		t.Errorf("turn 1 is %s: %s", turn.Trust, turn.Diff)
	}
	s.wantFiles(c, "final.diff", files{"a": "a line\nb line\nc line\n"})
}

func TestASessionInASubfolderOrOnWindows(t *testing.T) {
	for dir, path := range map[string]string{recordedRoot + "/pkg": "a", `C:\Users\ann\app`: `C:\Users\ann\app\pkg\a`} {
		s := newStory(t, files{"pkg/a": "one\n"})
		s.session.Dir = dir
		s.prompt("change " + path)
		s.call(session.Event{Edits: []session.Edit{{Op: session.EditReplace, Path: path, Old: "one", New: "two"}}}, session.Event{})
		c := s.cases("1-1 estimated")[0]
		s.wantFiles(c, "final.diff", files{"pkg/a": "two\n"})
		if log := testenv.Read(t, c.Dir, "session.jsonl"); strings.Contains(log, "ann") || !strings.Contains(log, `"path":"/repo/pkg/a"`) {
			t.Errorf("got %s", log)
		}
	}
}

func TestEverySkipHasItsReason(t *testing.T) {
	foreign := session.Event{Edits: []session.Edit{{Op: session.EditWrite, Path: "/home/ann/src/other/x", New: "x"}}}
	for reason, act := range map[string]func(*story){
		"holds no change":    func(s *story) { s.read("a") },
		"sub-agent's run":    func(s *story) { s.session.Delegated = true },
		"only files outside": func(s *story) { s.call(foreign, session.Event{}) },
		"also edits x":       func(s *story) { s.edit("a", "one", "two"); s.call(foreign, session.Event{}) },
		"outside input":      func(s *story) { s.claim("gh pr view --comments", "Say two."); s.edit("a", "one", "two") },
		"needs logo.png":     func(s *story) { s.claim("cp /home/ann/logo.png .", ""); s.edit("a", "one", "two") },
		"from review, another project": func(s *story) {
			s.call(session.Event{}, session.Event{View: &session.View{Path: "/home/ann/src/review/x.go", Line: 1, Text: "two"}})
			s.edit("a", "one", "two")
		},
		"mixed with a merge":    func(s *story) { s.edit("a", "one", "two"); s.claim("git pull", ""); s.edit("a", "two", "2") },
		"fit no commit":         func(s *story) { s.sh("echo unseen > a"); s.edit("a", "unseen", "two") },
		"no lasting change":     func(s *story) { s.edit("a", "one", "two"); s.edit("a", "two", "one") },
		"a secret (github-pat)": func(s *story) { s.edit("a", "one", testenv.FakeKey("ghp_", 36)) },
	} {
		t.Run(reason, func(t *testing.T) {
			s := newStory(t, files{"a": "one\n"})
			s.prompt("address the review comments")
			act(s)
			s.wantSkip(reason)
		})
	}
}

func TestImportingAgainAddsOnlyWhatIsNew(t *testing.T) {
	s := newStory(t, files{"a": "one\n"})
	s.prompt("make it two")
	s.edit("a", "one", "the second")
	moved := filepath.Join(s.out, "kept", "renamed")
	must(t, os.MkdirAll(filepath.Dir(moved), 0o755))
	must(t, os.Rename(s.cases("1-1 estimated")[0].Dir, moved))
	edited := "checks: [unclosed\n" + testenv.Read(t, moved, "fixture.yaml")
	testenv.Write(t, moved, files{"fixture.yaml": edited})
	s.wantSkip("already imported as " + moved)

	s.prompt("make it three")
	s.edit("a", "second", "third")
	s.commit("Count", nil)
	c := s.cases("2-2 estimated")[0]
	s.wantFiles(c, "", files{"a": "the second\n"})
	s.wantFiles(c, "final.diff", files{"a": "the third\n"})
	if s.cases(); testenv.Read(t, moved, "fixture.yaml") != edited {
		t.Error("the user's edit is lost")
	}
}

func TestOneSessionGivesOnlySoManyCases(t *testing.T) {
	s := newStory(t, nil)
	for _, name := range []string{"a", "b", "c"} {
		s.prompt("add a file")
		s.edit(name, "", "the file "+name+"\n")
		s.commit("Add", nil)
	}
	for _, want := range []int{2, 0} {
		if r := s.importWith(Options{NoVerify: true, PerSession: 2}); len(r.Cases) != want || !strings.Contains(r.Skipped[len(r.Skipped)-1].Reason, "--per-session") {
			t.Errorf("got %+v", r)
		}
	}
	if c := s.cases("3-3 verified")[0]; c.Name != "add-a-file-3" {
		t.Errorf("named %s", c.Name)
	}
}

func TestALogWithNoEditsTakesItsResultFromADiff(t *testing.T) {
	s := newStory(t, files{"a": "one\n"})
	s.prompt("make it two")
	s.prompt("and tidy up")
	diff := filepath.Join(t.TempDir(), "result.diff")
	s.sh("echo two > a; git diff > " + diff)
	c := s.importWith(Options{Base: "main", Diff: diff, NoVerify: true}).Cases[0]
	if f := s.load(c); c.Tree != fixtures.Verified || f.Turns[1].Known() {
		t.Errorf("got %+v, and turn 1 %+v", c, f.Turns[1])
	}
	s.wantFiles(c, "final.diff", files{"a": "two\n"})
}
