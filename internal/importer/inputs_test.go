package importer

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

func (s *story) give(inputs ...session.Input) {
	for i, e := range slices.Backward(s.session.Events) {
		if e.Kind == session.KindPrompt {
			s.session.Events[i].Inputs = slices.Concat(e.Inputs, inputs)
			return
		}
	}
}

func attached(path, text string) session.Input {
	return session.Input{Kind: session.InputFile, Name: path, Text: text}
}

func TestACaseKeepsTheFilesThatAReplayCannotRead(t *testing.T) {
	key := testenv.FakeKey("ghp_", 36)
	s := newStory(t, files{"a": "old line\n", "tracked.md": "in git\n", "edited.md": "in git\n", ".gitignore": "local/\n"})
	testenv.Write(t, s.repo, files{"local/plan.md": "the plan\n", "local/unnamed.md": privateText})
	s.prompt("Do @tracked.md and local/plan.md")
	s.give(attached(recordedRoot+"/tracked.md", "in git\n"), attached("edited.md", "not yet in git"), attached("/home/ann/spec.txt", "use "+key),
		attached(recordedRoot+"/.env", privateText), session.Input{Kind: session.InputSelection, Name: ".env", Text: privateText},
		session.Input{Kind: session.InputOpenFile, Name: "/home/ann/diary"}, attached("/home/ann/my notes.log", ""))
	s.claim(`cat '/home/ann/my notes.log'`, "the notes\n")
	s.read("local/plan.md")
	s.read("local/unnamed.md")
	s.edit("a", "old", "new")
	c := s.cases("1-1 estimated")[0]
	s.wantNothingPrivate()
	want := "[{file edited.md not yet in git false} {file ~/spec.txt use [redacted] false} {file .env  false} {selection .env  false} " +
		"{file ~/my notes.log the notes false} {file local/plan.md the plan false}]"
	if got := fmt.Sprint(s.load(c).Session.Turns()[0].Inputs); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if notes := strings.Join(c.Notes, "\n"); !strings.Contains(notes, "holds text from edited.md, ~/spec.txt") || !strings.Contains(notes, "gave .env") || strings.Contains(notes, "leaves out") {
		t.Errorf("the notes are: %s", notes)
	}
}

func TestACaseThatLacksWhatTheUserGaveIsSkipped(t *testing.T) {
	for reason, act := range map[string]func(*story){
		"rests on shot.png": func(s *story) { s.give(session.Input{Kind: session.InputLost, Name: `C:\tmp\shot.png`}) },
		"rests on spec.pdf": func(s *story) { s.give(attached("/home/ann/spec.pdf", "")) },
		"rests on task.md": func(s *story) {
			s.session.Events[0].Text = "Do ~/notes/task.md"
			s.claim("cat ~/notes/task.md && ls", "the task\na")
		},
		"rests on an image":         func(s *story) { s.session.Events[0].Text = "Make it like [Image #1]" },
		"history whose log is gone": func(s *story) { s.session.Partial, s.session.Lineage.Parent = true, "p" },
	} {
		t.Run(reason, func(t *testing.T) {
			s := newStory(t, files{"a": "old line\n"})
			s.prompt("Make it like this")
			act(s)
			s.edit("a", "old", "new")
			s.commit("One", nil)
			s.wantSkip(reason)
			s.prompt("Now say newer")
			s.edit("a", "new", "newer")
			s.cases("2-2 estimated")
		})
	}
}

func TestACaseKeepsWhatItsFirstPromptMayRestOn(t *testing.T) {
	findings := strings.Repeat("A finding. ", 50)
	s := newStory(t, files{"pkg/a": "old line\n"})
	s.session.Dir += "/pkg"
	s.prompt("Review this")
	s.session.Events[0].Images = []session.Image{{MediaType: "image/png", Data: []byte{1}}}
	s.reply("Looking")
	s.reply(findings)
	s.add(session.Event{Kind: session.KindProposal, Text: "a plan"})
	s.add(session.Event{Kind: session.KindApproval, Text: "a better plan"})
	s.reply("Ready")
	s.prompt("Go")
	s.edit("pkg/a", "old", "new")
	kept := s.load(s.cases("2-2 estimated")[0]).Session
	var texts []string
	for _, e := range kept.Events {
		texts = append(texts, e.Text)
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	if want := []string{"Review this", findings, "a plan", "a better plan", "Ready", "Go"}; !slices.Equal(texts, want) || kept.Folder != "pkg" || len(kept.Events[0].Images) != 1 {
		t.Errorf("got %q in folder %q", texts, kept.Folder)
	}
}

func TestCleaningNeverChangesWhatAPromptAsksFor(t *testing.T) {
	const asks = "Route /home/dashboard, GET /Users/42/avatar.png and /root and GET /home/feed/items.json to @/home/parts/Card.tsx, a..b@corp.io, a@b.transpose(), x@w.dot(y) and A@self.weights. Mail help@corp.io, log to /home/svc/app.log"
	s := newStory(t, files{"a": "old line\n"})
	s.prompt(asks + ", as bob@corp.io says in /Users/bob/Desktop/x and /home/ann/x, /Users/dana/acme/api, HOME=/home/dana, for " + recordedRoot + "/a.")
	s.edit("a", "old", `"help@corp.io" "/home/svc/app.log"`)
	if got, want := s.load(s.cases("1-1 estimated")[0]).Session.Turns()[0].Prompt, asks+", as [e-mail] says in ~/Desktop/x and ~/x, ~/acme/api, HOME=~, for /repo/a."; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestANamedDocumentIsNeverTheSolutionNorAnotherFile(t *testing.T) {
	s := newStory(t, files{"README.md": "old line\n", ".gitignore": "notes.md\nspec.md\n"})
	testenv.Write(t, s.repo, files{"notes.md": privateText, "spec.md": "the spec\n"})
	s.prompt("Update README.md, write made.md and release-notes.md, as spec.md says")
	s.read("notes.md")
	s.run("nl -ba spec.md")
	s.run("sed -i s/old/new/ README.md; printf 'made line\\n' >made.md")
	s.read("README.md")
	s.read("made.md")
	s.commit("Update", nil)
	if got := s.load(s.importWith(Options{NoVerify: true}).Cases[0]).Session.Turns()[0].Inputs; fmt.Sprint(got) != "[{file spec.md the spec false}]" {
		t.Errorf("got %v", got)
	}
	s.wantNothingPrivate()
}

func TestACensoredPathIsTheOneDocumentThatThePromptNames(t *testing.T) {
	s := newStory(t, files{"a": "old line\n"})
	s.prompt("Do notes/REVIEW_4.md")
	s.call(session.Event{Tool: "Read"}, session.Event{View: &session.View{Path: "REDACTED.md", Line: 1, Text: "the task\n", Whole: true}})
	s.edit("a", "old", "new")
	if got := s.load(s.cases("1-1 estimated")[0]).Session.Turns()[0].Inputs; len(got) != 1 || got[0].Text != "the task" {
		t.Errorf("got %v", got)
	}
}
