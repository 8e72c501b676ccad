package importer

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/importer/snapshot"
	"replaybench/internal/testkit/testenv"
)

func TestPlantedSecretsReachNoFile(t *testing.T) {
	key := testenv.FakeKey
	inPrompt, inContext, inArgs, inCommand := key("sk-ant-api03-", 93)+"AA", key("c", 31), key("a", 31), key("ghp_", 36)
	inOutput, atTheCut, inChild, inIgnored, inEnvironment := key("sk_live_", 24), key("npm_", 36), key("AIza", 35), key("glpat-", 20), key("e", 15)
	t.Setenv("DEPLOY_TOKEN", inEnvironment)
	s := newStory(t, files{"a": "one\n", ".gitignore": ".env\n"})
	s.prompt("look at the settings")
	s.claim("env", "DB_PASSWORD="+inContext+"\n")
	s.reply("You have " + inContext + " there.")
	s.prompt(inPrompt + ", or " + inEnvironment + "; mail ann@corp.io about /home/ann/notes")
	args, _ := json.Marshal(map[string]any{"nested": []any{map[string]string{"api_key": inArgs}}, inCommand: 1})
	s.call(session.Event{Tool: "deploy", Args: args}, session.Event{Text: "line\n" + inOutput})
	s.claim("TOKEN="+inCommand+" make test", strings.Repeat(". ", 490)+atTheCut+strings.Repeat(" .", 50_000))
	s.edit(".env", "", inIgnored)
	s.add(session.Event{Kind: session.KindSubagent, ID: "child", Child: &session.Session{Dir: recordedRoot, Events: []session.Event{
		{Seq: 1, Turn: "1", Kind: session.KindPrompt, Text: "try " + inChild}, {Seq: 2, Kind: "future", Raw: json.RawMessage(`"` + inChild + `"`)},
	}}})
	s.edit("a", "one", "the second")
	s.commit("Stop using "+inPrompt, nil)
	s.cases("2-2 verified")

	var written strings.Builder
	must(t, filepath.WalkDir(s.out, func(path string, entry fs.DirEntry, err error) error {
		if written.WriteString(path); err == nil && !entry.IsDir() {
			written.WriteString(testenv.Read(t, path))
		}
		return err
	}))
	for _, secret := range []string{inPrompt, inContext, inArgs, inCommand, inOutput, atTheCut, inChild, inIgnored, inEnvironment, "ann@corp.io", "/home/ann"} {
		if part := secret[:min(len(secret), 18)]; strings.Contains(strings.ToLower(written.String()), strings.ToLower(part)) {
			t.Errorf("%s… is written", part)
		}
	}
	if written.Len() > 10_000 {
		t.Errorf("the fixture takes %d bytes", written.Len())
	}
}

func TestChecksAreMinedAndTried(t *testing.T) {
	const test = "grep -q two a\n"
	for name, c := range map[string]struct {
		repo              files
		options           Options
		checks, by, noted string
	}{
		"red to green":         {files{"test.sh": test}, Options{}, "[sh test.sh]", "checks", ""},
		"green all along":      {files{"test.sh": "true\n"}, Options{}, "[sh test.sh]", "likeness", ""},
		"red behind a pipe":    {files{"test.sh": "exit 1\n"}, Options{}, "[]", "likeness", "is left out"},
		"untried":              {files{"test.sh": "exit 1\n"}, Options{NoVerify: true}, "[sh test.sh]", "likeness", ""},
		"given":                {files{"test.sh": test}, Options{Checks: []string{"grep two a"}}, "[grep two a]", "checks", ""},
		"given and red":        {nil, Options{Checks: []string{"false"}}, "[false]", "likeness", "no run can use the case"},
		"with a suite's setup": {files{"test.sh": "test -f $MADE && " + test, "suites/s.yaml": "fixtures: [x]\nsetup: [touch made]\nenv: {MADE: made}\n"}, Options{}, "[sh test.sh]", "checks", ""},
		"with a broken setup":  {files{"test.sh": test, "suites/s.yaml": "fixtures: [x]\nsetup: ['false']\n"}, Options{}, "[sh test.sh]", "likeness", "kept untried"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, files{"a": "one\n"})
			s.commit("Tests", c.repo)
			ran := filepath.Join(t.TempDir(), "ran")
			s.prompt("make it two")
			s.edit("a", "one", "two")
			s.claim("touch "+ran+"; sh test.sh 2>&1 | tail -3", "")
			s.commit("Two", nil)
			got := s.importWith(c.options).Cases[0]
			var commands []string
			for _, check := range s.load(got).Checks {
				commands = append(commands, check.Run)
			}
			notes := strings.Join(got.Notes, "\n")
			if fmt.Sprint(commands) != c.checks || got.GradedBy != c.by || !strings.Contains(notes, c.noted) || c.noted == "" && notes != "" {
				t.Errorf("got checks %q and %+v", commands, got)
			}
			if made, _ := filepath.Glob(ran); made != nil {
				t.Error("a recorded command ran")
			}
		})
	}
}

func TestAFlakyTestNeitherGatesNorGrades(t *testing.T) {
	ran := filepath.Join(t.TempDir(), "ran")
	s := newStory(t, files{"a": "one\n", "test.sh": fmt.Sprintf("echo 'ok 1 - steady'; if grep -q one a && mkdir %q; then printf 'not '; fi; echo 'ok 2 - shaky'\n", ran)})
	s.prompt("make it two")
	s.edit("a", "one", "two")
	s.claim("sh test.sh", "")
	s.commit("Two", nil)
	got := s.importWith(Options{Sandbox: "off"}).Cases[0]
	if checks := s.load(got).Checks; got.GradedBy != "likeness" || len(checks) != 1 || fmt.Sprint(checks[0].IgnoreTests) != "[shaky]" {
		t.Errorf("got checks %+v and %+v", checks, got)
	}
}

func (s *story) hook(event string) {
	s.Helper()
	must(s.T, snapshot.Hook(s.Context(), strings.NewReader(fmt.Sprintf(`{"session_id":%q,"hook_event_name":%q,"cwd":%q}`, s.session.ID, event, s.repo))))
}

// hookedTurn changes files in a way that no log shows.
func (s *story) hookedTurn(script string, interrupted bool) {
	s.hook("UserPromptSubmit")
	s.prompt("do the next thing")
	s.claim("./tool", s.sh(script))
	if !interrupted {
		s.reply("Done.")
		s.hook("Stop")
	}
}

func TestSnapshotsComeFirst(t *testing.T) {
	s := newStory(t, files{"a": "0\n"})
	s.sh("git checkout -qb feature")
	head := s.commit("Feature", files{"f": "f\n"})
	s.live, s.out = true, filepath.Join(s.repo, "fixtures")
	s.sh("echo dirty > d; git add d")
	s.hookedTurn("true", false)
	s.hookedTurn("echo 2 > a", false)
	s.hookedTurn("echo 3 > a", false)
	first := s.cases("2-3 verified")[0]

	s.sh("echo by hand > a")
	s.hookedTurn("echo 4 >> a", true)
	s.hookedTurn("git commit -qam Four", false)
	s.hookedTurn("rm d", false)
	s.sh("git checkout -qf main; git branch -qD feature; git reflog expire --expire=now --all; git gc -q --prune=now")
	later := s.cases("4-4 estimated", "6-6 verified")

	s.wantFiles(first, "", files{"a": "0\n", "f": "f\n", "d": "dirty\n"})
	s.wantFiles(first, "turns/2.diff", files{"a": "2\n"})
	s.wantFiles(later[0], "final.diff", files{"a": "by hand\n4\n", "f": "f\n", "fixtures/" + first.Name + "/fixture.yaml": ""})
	s.wantFiles(later[1], "final.diff", files{"d": ""})
	if later[0].StartCommit != head || s.load(first).Turns[2].Trust != fixtures.Verified {
		t.Errorf("got %+v", later[0])
	}
}

func TestTheRealRecordings(t *testing.T) {
	for _, agent := range []string{"claude-code", "codex", "codex-direct-tools", "gemini-cli", "opencode"} {
		data := testenv.Data(t, "recorded", agent)
		for diff, trust := range map[string]fixtures.Trust{"": fixtures.Estimated, filepath.Join(data, "final.diff"): fixtures.Verified} {
			clone := t.TempDir()
			testenv.Git(t, clone, "clone", "-q", filepath.Join(data, "repo.bundle"), ".")
			report, err := Import(t.Context(), Options{Sessions: []string{filepath.Join(data, "transcript")}, Repo: clone, Out: t.TempDir(), Diff: diff, NoVerify: true})
			if err != nil || len(report.Cases) != 1 || report.Cases[0].Tree != trust {
				t.Fatalf("%s: %+v, %v", agent, report, err)
			}
			treeOf := func(elem ...string) string {
				testenv.Git(t, clone, "read-tree", "4614b2b")
				testenv.Git(t, clone, "apply", "--cached", filepath.Join(elem...))
				return testenv.Git(t, clone, "write-tree")
			}
			for ours, theirs := range map[string]string{"turns/1.diff": "after-turn1.diff", "turns/2.diff": "after-turn2.diff", "final.diff": "final.diff"} {
				if treeOf(report.Cases[0].Dir, ours) != treeOf(data, theirs) {
					t.Errorf("%s: %s is wrong", agent, ours)
				}
			}
		}
	}
}

func TestChecksAreTriedInTheSandboxThatTheSuiteAsksFor(t *testing.T) {
	s := newStory(t, files{"a": "one\n", "suites/s.yaml": "fixtures: [x]\nsandbox: bubblewrap\n"})
	s.prompt("make it two")
	s.edit("a", "one", "two")
	s.commit("Two", nil)
	s.save()
	onlyGit := t.TempDir()
	must(t, os.Symlink(testenv.Program(t, "git"), filepath.Join(onlyGit, "git")))
	t.Setenv("PATH", onlyGit)
	_, err := Import(t.Context(), Options{Sessions: []string{s.log}, Repo: s.repo, Out: s.out})
	if err == nil || !strings.Contains(err.Error(), "no sandbox works here") {
		t.Errorf("got %v, want a refusal to run without bubblewrap", err)
	}
}
