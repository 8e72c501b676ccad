package importer

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"replaybench/internal/testkit/testenv"
)

// No rule takes this for a secret, so only leaving its file out can keep it private.
const privateText = "HOST=db.corp.invalid\nOWNER=a-private-name\n"

func (s *story) wantNothingPrivate() {
	s.Helper()
	must(s.T, filepath.WalkDir(s.out, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(testenv.Read(s, path), "a-private-name") {
			s.Errorf("%s holds the private file", path)
		}
		return err
	}))
}

func TestAFileThatTheAgentOnlyReadStaysOut(t *testing.T) {
	for name, hide := range map[string]func(*story){
		"untracked":     func(*story) {},
		"info/exclude":  func(s *story) { s.sh("echo local.cfg >.git/info/exclude") },
		"ignored since": func(s *story) { s.sh("echo local.cfg >.gitignore") },
		"global ignore": func(s *story) {
			testenv.Write(s, os.Getenv("HOME"), files{".gitconfig": "[core]\nexcludesFile = ~/rules\n", "rules": "local.cfg\n"})
		},
	} {
		for _, committed := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				s := newStory(t, files{"a": "old line\n"})
				testenv.Write(t, s.repo, files{"local.cfg": privateText})
				hide(s)
				s.prompt("Update a as local.cfg says.")
				s.read("local.cfg")
				s.edit("a", "old", "new")
				s.prompt("And once more.")
				s.edit("a", "new", "newer")
				if committed {
					s.run("git commit -qam Update")
				}
				c := s.importWith(Options{NoVerify: true}).Cases[0]
				s.wantNothingPrivate()
				s.wantFiles(c, "final.diff", files{"a": "newer line\n"})
				if notes := strings.Join(c.Notes, "\n"); !strings.Contains(notes, "leaves out local.cfg") || !strings.Contains(notes, "start.diff") {
					t.Errorf("the notes do not say what is left out and how to add it: %s", notes)
				}
			})
		}
	}
}

func TestLocalChangesThatTheAgentOnlyReadAreNoPartOfTheResult(t *testing.T) {
	s := newStory(t, files{"a": "old line\n", "tracked.cfg": "HOST=\n"})
	testenv.Write(t, s.repo, files{"tracked.cfg": privateText, ".env": privateText})
	s.prompt("Update a.")
	s.read("tracked.cfg")
	s.run("grep . .env")
	s.edit("a", "old", "new")
	s.wantFiles(s.cases("1-1 estimated")[0], "final.diff", files{"a": "new line\n", "tracked.cfg": "HOST=\n"})
	s.wantNothingPrivate()
}

func TestAnIgnoredFileThatTheAgentEditedStaysOut(t *testing.T) {
	s := newStory(t, files{"a": "old line\n"})
	testenv.Write(t, s.repo, files{"local.cfg": privateText, ".git/info/exclude": "local.cfg\n"})
	s.prompt("Update a and the host.")
	s.read("local.cfg")
	s.edit("local.cfg", "HOST", "SERVER")
	s.edit("a", "old", "new")
	s.cases("1-1 estimated")
	s.wantNothingPrivate()
}

func TestAnUntrackedFileThatBelongsToTheWorkIsKept(t *testing.T) {
	s := newStory(t, files{"a": "old line\n"})
	testenv.Write(t, s.repo, files{"draft": "a first draft\n", "spec": "what to do\n"})
	s.prompt("Finish the draft.")
	s.read("spec")
	s.read("draft")
	s.edit("draft", "first", "final")
	s.commit("Finish", nil)
	s.wantFiles(s.cases("1-1 estimated")[0], "", files{"draft": "a first draft\n", "spec": "what to do\n"})
}

func TestASnapshotsUntrackedFilesStayOut(t *testing.T) {
	s := newStory(t, files{"a": "0\n"})
	testenv.Write(t, s.repo, files{"local.cfg": privateText, "staged": "mine\n"})
	s.sh("git add staged")
	s.live = true
	s.hookedTurn("echo 1 > a", false)
	s.wantFiles(s.cases("1-1 verified")[0], "", files{"staged": "mine\n", "local.cfg": ""})
	s.wantNothingPrivate()
}

func TestAPrivateFileStaysOutWhateverTheShellDoesToIt(t *testing.T) {
	for _, script := range []string{
		"chmod 600 local.cfg", "touch local.cfg", "sed -i s/zzz/y/ *.cfg", "rm local.cfg", "mv local.cfg moved.cfg", "echo X=1 >>.env",
		"head -50 local.cfg", "ls && cat local.cfg 2>/dev/null | head", "grep . local.cfg", "awk 1 .env",
	} {
		t.Run(script, func(t *testing.T) {
			s := newStory(t, files{"a": "old line\n"})
			testenv.Write(t, s.repo, files{"local.cfg": privateText, ".env": "A=1\n" + privateText})
			s.prompt("Update a.")
			s.read("local.cfg")
			s.read(".env")
			s.run(script)
			s.edit("a", "old", "new")
			s.wantFiles(s.cases("1-1 estimated")[0], "final.diff", files{"a": "new line\n"})
			s.wantNothingPrivate()
		})
	}
}
