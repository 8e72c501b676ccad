package main

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/git/patch"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

// A project is a user's repository, in which tests run the real program with a
// scrubbed environment. Its suite, suites/core.yaml, takes all its fixtures.
type project struct {
	t      *testing.T
	dir    string
	base   string
	files  map[string]string
	env    []string
	runs   int
	server *scripted.Server
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	p := &project{t: t, files: files, env: append(testenv.Environ(t), "TMPDIR="+t.TempDir(), "REPLAYBENCH_JUDGE=none")}
	p.dir, p.base = testenv.Repo(t, files)
	p.suite("")
	return p
}

// suite rewrites the suite with these further settings.
func (p *project) suite(settings string) {
	p.write(map[string]string{"suites/core.yaml": "fixtures: [../fixtures/*]\n" + settings})
}

func (p *project) write(files map[string]string) { testenv.Write(p.t, p.dir, files) }

func (p *project) read(elem ...string) string {
	return testenv.Read(p.t, append([]string{p.dir}, elem...)...)
}

// serve points every engine at a new scripted model. A project's models follow each
// other at one address, so that its runs can be resumed.
func (p *project) serve(script scripted.Script) *scripted.Server {
	if p.server == nil {
		p.server = scripted.Start(p.t, script)
	} else {
		p.server = p.server.Replace(script)
	}
	p.env = append(p.env, p.server.Env()...)
	return p.server
}

// A recordedTurn is one turn of a fixture that a test makes up.
type recordedTurn struct {
	before                 []session.Event
	prompt, speaker, reply string
	inputs                 []session.Input
	// writes holds the files that the turn left changed.
	writes map[string]string
}

// record saves a fixture that starts at the project's first commit.
func (p *project) record(name string, checks []fixtures.Check, turns ...recordedTurn) {
	p.t.Helper()
	f := &fixtures.Fixture{
		Base: p.base, Checks: checks, Turns: map[int]fixtures.Tree{},
		Session: &session.Session{ID: "recorded-" + name, Format: "test", Dir: "/home/dev/project"},
	}
	written := map[string]string{}
	for i, turn := range turns {
		id := strconv.Itoa(i + 1)
		for _, e := range turn.before {
			f.Session.Append(e)
		}
		f.Session.Append(session.Event{Kind: session.KindPrompt, Turn: id, Text: turn.prompt, Inputs: turn.inputs, Speaker: turn.speaker})
		f.Session.Append(session.Event{Kind: session.KindUsage, Turn: id, Usage: session.Usage{Input: 1000, Output: 100}})
		f.Session.Append(session.Event{Kind: session.KindReply, Turn: id, Text: turn.reply, Final: true})
		maps.Copy(written, turn.writes)
		var changes []patch.Change
		for path, content := range written {
			change := patch.Change{Path: path, New: &patch.File{Data: []byte(content)}}
			if old, existed := p.files[path]; existed {
				change.Old = &patch.File{Data: []byte(old)}
			}
			changes = append(changes, change)
		}
		f.Final = fixtures.Tree{Diff: patch.Format(changes), Trust: fixtures.Verified}
		f.Turns[i+1] = f.Final
	}
	if err := fixtures.Save(filepath.Join(p.dir, "fixtures", name), f); err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) command(args ...string) *exec.Cmd {
	cmd := exec.Command("replaybench", args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

type output struct {
	code           int
	stdout, stderr string
}

// try runs the program to its end.
func (p *project) try(args ...string) output {
	p.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			p.t.Fatal(err)
		}
	}
	return output{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// exits runs the program, which must exit with code.
func (p *project) exits(code int, args ...string) output {
	p.t.Helper()
	out := p.try(args...)
	if out.code != code {
		p.t.Fatalf("replaybench %s: exit %d, want %d\n%s%s", strings.Join(args, " "), out.code, code, out.stdout, out.stderr)
	}
	return out
}

// newOut names a run folder that is not there yet.
func (p *project) newOut() string {
	p.runs++
	return "out-" + strconv.Itoa(p.runs)
}

// run runs the suite into a new folder, and must exit with code.
func (p *project) run(code int, flags ...string) *record.Run {
	p.t.Helper()
	out := p.newOut()
	p.exits(code, append([]string{"run", "--out", out}, flags...)...)
	return p.open(out)
}

func (p *project) open(dir string) *record.Run {
	p.t.Helper()
	run, err := record.Open(filepath.Join(p.dir, dir))
	if err != nil {
		p.t.Fatal(err)
	}
	return run
}

func write(path, content string) scripted.Call {
	return scripted.Tool("write", "path", path, "content", content)
}

func bash(command string) scripted.Call { return scripted.Tool("bash", "command", command) }

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			t.Errorf("%q is in:\n%.3000s", bad, text)
		}
	}
}

// eachAPI runs a test on each engine of the built-in agent.
func eachAPI(t *testing.T, test func(t *testing.T, engine string)) {
	t.Helper()
	for _, engine := range []string{"anthropic", "openai", "openai-chat"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(t, engine)
		})
	}
}

func removeAll(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if err := os.RemoveAll(path); err != nil {
			t.Fatal(err)
		}
	}
}
