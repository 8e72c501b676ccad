package importer

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

const (
	retry   = "def delay(attempt):\n    return 1\n\n\ndef limit():\n    return 3\n"
	flat    = "    return 1\n"
	growing = "    return 47 * attempt\n"
)

var (
	retryProject = files{"retry.py": retry, "src/retry.py": retry, ".gitignore": ".claude/worktrees/\nwt/\n"}
	grown        = strings.Replace(retry, flat, growing, 1)
)

// workTreePlaces says where a work tree lies, from the repository or the home folder.
var workTreePlaces = map[string]string{
	"inside": ".claude/worktrees/delay", "inside, by hand": "wt/delay", "beside": "../app.worktrees/delay", "beside, by hand": "../delay",
	"Conductor's": "~/conductor/workspaces/app/delay", "Codex's": "~/.codex/worktrees/1f3a/app",
}

func (a *agent) addWorkTree(place string) string {
	dir := filepath.Join(a.repo, place)
	if below, ok := strings.CutPrefix(place, "~"); ok {
		dir = os.Getenv("HOME") + below
	}
	a.sh("git worktree add -qb delay '" + dir + "'")
	return dir
}

func TestABareImportFindsARemovedWorkTree(t *testing.T) {
	for name, place := range workTreePlaces {
		t.Run(name, func(t *testing.T) {
			eachAgent(t, retryProject, func(a *agent) {
				a.dir, a.branch = a.addWorkTree(place), "delay"
				a.ask("Make the delay grow in " + a.dir + "/retry.py")
				a.swap(a.dir+"/retry.py", flat, growing)
				a.sh("git -C '" + a.dir + "' commit -qam Grow; git merge -q delay; git worktree remove '" + a.dir + "'; git branch -qd delay")
				c := a.imported("1-1 verified")[0]
				a.wantFiles(c, "final.diff", files{"retry.py": grown, "src/retry.py": retry})
				a.wantEdited(c, "/repo/retry.py")
			})
		})
	}
}

func TestABareImportTakesNoOtherProjectsLogs(t *testing.T) {
	eachAgent(t, retryProject, func(a *agent) {
		above, home := filepath.Dir(a.repo), os.Getenv("HOME")
		for dir, text := range map[string]string{
			// These make our very edit, under another project's name.
			home + "/conductor/workspaces/other/delay": retry, above + "/other.worktrees/delay": retry, above + "/other/.claude/worktrees/delay": retry,
			// These have our name, and other files.
			home + "/conductor/workspaces/app/delay": "def wait():\n    return 2\n", above + "/app-server": "def wait():\n    return 2\n",
		} {
			other := a.another(dir, "delay")
			testenv.Write(a, dir, files{"retry.py": text})
			other.ask("Make the delay grow.")
			other.swap(dir+"/retry.py", strings.SplitAfter(text, "\n")[1], map[bool]string{true: growing, false: "    return 5\n"}[text == retry])
			other.store()
			must(a.T, os.RemoveAll(dir))
		}
		// These share a branch's name with us, and make an edit that many projects make.
		a.sh("git branch develop")
		for name, edit := range map[string][2]string{".gitignore": {"wt/\n", "wt/\nexports/\n"}, "retry.py": {flat, growing}} {
			dir := a.TempDir()
			other := a.another(dir, "develop")
			testenv.Write(a, dir, retryProject)
			other.ask("Add the exporter.")
			other.swap(dir+"/"+name, edit[0], edit[1])
			other.swap(dir+"/export.py", "", "rate = 'confidential'\n")
			other.store()
		}
		for dir, project := range map[string]string{above: above + "/sibling", a.repo + "/wt/nested": a.repo + "/wt/nested"} {
			other := a.another(dir, "main")
			testenv.Write(a, project, files{"retry.py": retry})
			testenv.Git(a, project, "init", "-q")
			other.ask("Make the delay grow.")
			other.swap(project+"/retry.py", flat, growing)
			other.store()
		}
		a.ask("Make the delay grow.")
		a.swap(a.repo+"/retry.py", flat, growing)
		a.commit("Grow", nil)
		a.commit("Ignore", files{".gitignore": retryProject[".gitignore"] + "exports/\n"})
		a.imported("1-1 verified")
	})
}

func TestASessionMovesIntoAWorkTree(t *testing.T) {
	for _, name := range []string{"inside", "beside, by hand"} {
		for _, committed := range []bool{true, false} {
			t.Run(name, func(t *testing.T) {
				eachAgent(t, retryProject, func(a *agent) {
					a.ask("Make the delay grow.")
					a.swap(a.repo+"/retry.py", flat, growing)
					// Uncommitted work stays behind in the main checkout.
					first, start := "1-1 estimated", retry
					if committed {
						first, start = "1-1 verified", grown
						a.commit("Grow", nil)
					}
					side := a.addWorkTree(workTreePlaces[name])
					a.dir = side
					a.ask("Raise the limit there.")
					a.swap(side+"/retry.py", "    return 3\n", "    return 9\n")
					a.sh("git -C '" + side + "' commit -qam Raise; git worktree remove '" + side + "'")
					cases := a.imported(first, "2-2 verified")
					a.wantFiles(cases[0], "final.diff", files{"retry.py": grown})
					a.wantFiles(cases[1], "", files{"retry.py": start})
					a.wantFiles(cases[1], "final.diff", files{"retry.py": strings.Replace(start, "return 3", "return 9", 1)})
					a.wantEdited(cases[1], "/repo/retry.py")
				})
			})
		}
	}
}

func TestASessionInAWorkTreeEditsTheMainCheckout(t *testing.T) {
	for _, name := range []string{"inside", "beside", "Conductor's"} {
		t.Run(name, func(t *testing.T) {
			eachAgent(t, retryProject, func(a *agent) {
				a.dir, a.branch = a.addWorkTree(workTreePlaces[name]), "delay"
				a.ask("Make the delay grow.")
				a.swap(a.repo+"/retry.py", flat, growing)
				a.commit("Grow", nil)
				a.sh("git worktree remove '" + a.dir + "'")
				c := a.imported("1-1 verified")[0]
				a.wantFiles(c, "final.diff", files{"retry.py": grown})
				a.wantEdited(c, "/repo/retry.py")
			})
		})
	}
}

func TestASessionBeginsAboveOrBelowTheTop(t *testing.T) {
	for _, c := range []struct{ dir, file string }{{"..", "retry.py"}, {"..", "src/retry.py"}, {"src", "retry.py"}, {"src", "src/retry.py"}} {
		t.Run(c.dir+" "+c.file, func(t *testing.T) {
			eachAgent(t, retryProject, func(a *agent) {
				a.dir = filepath.Join(a.repo, c.dir)
				a.ask("Make the delay grow.")
				a.swap(filepath.Join(a.repo, c.file), flat, growing)
				a.commit("Grow", nil)
				got := a.imported("1-1 verified")[0]
				a.wantFiles(got, "final.diff", files{c.file: grown})
				a.wantEdited(got, "/repo/"+c.file)
			})
		})
	}
}

func TestASessionBelowTheTopOfAWorkTreeKeepsItsFolder(t *testing.T) {
	eachAgent(t, retryProject, func(a *agent) {
		side := a.addWorkTree(workTreePlaces["Conductor's"])
		a.dir, a.branch = side+"/src", "delay"
		a.ask("Make the delay grow.")
		a.swap(side+"/src/retry.py", flat, growing)
		a.sh("git -C '" + side + "' commit -qam Grow; git worktree remove '" + side + "'")
		c := a.imported("1-1 verified")[0]
		if a.wantEdited(c, "/repo/src/retry.py"); a.load(c).Session.Turns()[0].Calls[0].Dir != "/repo/src" {
			a.Errorf("got %s", testenv.Read(a, c.Dir, "session.jsonl"))
		}
	})
}

func TestALogFromAnotherMachineBeginsAboveTheTop(t *testing.T) {
	s := newStory(t, files{"a": "one\n"})
	s.session.Dir = filepath.Dir(recordedRoot)
	s.prompt("change a")
	s.edit("a", "one", "the second")
	s.wantFiles(s.cases("1-1 estimated")[0], "final.diff", files{"a": "the second\n"})
}

func TestAWorkTreeThatTheAgentMakesIsTheRepository(t *testing.T) {
	const side = "/home/ann/trial"
	for name, create := range map[string]func(*story){
		"with git": func(s *story) { s.claim("git worktree add -b trial ../../trial", "") },
		"with a tool": func(s *story) {
			s.call(session.Event{Tool: "EnterWorktree"}, session.Event{Text: "Created worktree at " + side + " on branch trial."})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, files{"a": "one\n"})
			s.prompt("try b elsewhere")
			s.read("a")
			create(s)
			s.call(session.Event{Edits: []session.Edit{{Op: session.EditWrite, Path: side + "/b", New: "on trial\n"}}}, session.Event{})
			s.claim("rm -rf "+side, "")
			c := s.cases("1-1 estimated")[0]
			s.wantFiles(c, "final.diff", files{"a": "one\n", "b": "on trial\n"})
			if log := testenv.Read(t, c.Dir, "session.jsonl"); !strings.Contains(log, `"path":"/repo/b"`) {
				t.Errorf("got %s", log)
			}
		})
	}
}
