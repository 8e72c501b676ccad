package importer

import (
	"strings"
	"testing"

	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

func TestAFormatterAheadOfTheCommitHidesNoWork(t *testing.T) {
	const start = "import { a } from 'alpha'\n\nexport const first = a\n"
	for name, c := range map[string]struct{ written, formatted string }{
		"spacing and quotes": {"const cap={'most':600}\n", "const cap = { \"most\": 600 }\n"},
		"semicolons":         {"let x = 1;\nlet y = x => 2;\n", "let x = 1\nlet y = (x) => 2\n"},
		"wrapped":            {"call(first, 'second', third)\n", "call(\n  first,\n  'second',\n  third,\n)\n"},
		"unwrapped":          {"call(\n  first,\n  third,\n)\n", "call(first, third)\n"},
		"sorted imports":     {"import { z, b } from 'zeta'\nimport { c } from 'zeta'\n", "import {\n  b,\n  c,\n  z,\n} from 'zeta'\n"},
	} {
		t.Run(name, func(t *testing.T) {
			eachAgent(t, files{"a.ts": start}, func(a *agent) {
				const last = "export const first = a\n"
				a.ask("Add to it.")
				a.swap(a.repo+"/a.ts", last, last+c.written)
				want := files{"a.ts": strings.ReplaceAll(start, "'", `"`) + c.formatted}
				commit := a.commit("Add", want)
				got := a.imported("1-1 verified")[0]
				if a.wantFiles(got, "final.diff", want); got.ResultCommit != commit {
					a.Errorf("the result is from %q", got.ResultCommit)
				}
			})
		})
	}
}

func TestAHookFormatsBetweenEdits(t *testing.T) {
	eachAgent(t, files{"a.py": "first = 1\n"}, func(a *agent) {
		a.ask("Add settings.")
		a.swap(a.repo+"/a.py", "first = 1\n", "first = 1\nlimits={'most':600}\n")
		testenv.Write(a, a.repo, files{"a.py": "first = 1\nlimits = {\"most\": 600}\n"})
		a.swap(a.repo+"/a.py", "limits = {\"most\": 600}\n", "limits = {\"most\": 900}\n")
		a.commit("Add", nil)
		c := a.imported("1-1 verified")[0]
		a.wantFiles(c, "", files{"a.py": "first = 1\n"})
		a.wantFiles(c, "final.diff", files{"a.py": "first = 1\nlimits = {\"most\": 900}\n"})
	})
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func TestDiffsKeepTheRepositorysLineEnds(t *testing.T) {
	same := func(text string) string { return text }
	for name, c := range map[string]struct {
		setup          string
		logged, stored func(string) string
	}{
		"autocrlf":          {"git config core.autocrlf true", crlf, same},
		"an eol attribute":  {"echo '*.py text eol=crlf' > .gitattributes; git add -A; git commit -qm Attributes", crlf, same},
		"CRLF is committed": {":", same, crlf},
	} {
		for _, trust := range []string{"verified", "estimated"} {
			t.Run(name+", "+trust, func(t *testing.T) {
				eachAgent(t, files{"retry.py": c.stored(retry)}, func(a *agent) {
					a.sh(c.setup + "; rm retry.py; git checkout -q retry.py")
					a.ask("Make the delay grow.")
					a.swap(a.repo+"/retry.py", c.logged("def delay(attempt):\n"+flat), c.logged("def delay(attempt):\n"+growing))
					a.swap(a.repo+"/new.py", "", c.logged("cap = 600\nstep = 47\n"))
					if trust == "verified" {
						a.commit("Grow", nil)
					}
					got := a.imported("1-1 " + trust)[0]
					f := a.load(got)
					want := " def delay(attempt):\n-" + flat + "+" + growing + " \n"
					if diff := string(f.Final.Diff); len(f.Start.Diff) > 0 || !strings.Contains(diff, c.stored(want)) || !strings.Contains(diff, "+cap = 600\n+step = 47\n") {
						a.Errorf("got the start %q and the result %q", f.Start.Diff, diff)
					}
				})
			})
		}
	}
}

func TestAChangeOfOnlyTheLineEndsIsWork(t *testing.T) {
	s := newStory(t, files{"run.sh": crlf("echo a\n")})
	s.prompt("convert it to LF")
	s.call(session.Event{Edits: []session.Edit{{Op: session.EditWrite, Path: "run.sh", Before: new(crlf("echo a\n")), New: "echo a\n"}}}, session.Event{})
	s.wantFiles(s.cases("1-1 estimated")[0], "final.diff", files{"run.sh": "echo a\n"})
}

func TestACRLFCheckoutOnAnotherMachineIsToldFromTheLog(t *testing.T) {
	s := newStory(t, files{"a": "one\ntwo\n"})
	testenv.Write(t, s.repo, files{"a": crlf("by hand\none\ntwo\n")})
	s.prompt("go on")
	s.read("a")
	s.edit("a", "two\r\n", "two\r\nthree\r\n")
	s.edit("b", "", crlf("a new\nfile\n"))
	c := s.cases("1-1 estimated")[0]
	s.wantFiles(c, "", files{"a": "by hand\none\ntwo\n"})
	s.wantFiles(c, "final.diff", files{"a": "by hand\none\ntwo\nthree\n", "b": "a new\nfile\n"})
}
