package main

import (
	"path/filepath"
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

func TestAnotherModelsAnswerIsAnError(t *testing.T) {
	t.Parallel()
	eachAPI(t, func(t *testing.T, engine string) {
		t.Helper()
		p := manyCases(t, 1)
		p.suite("candidates: {renamed: {engine: " + engine + ", model: new, answers_as: old}}")
		p.serve(func(r scripted.Request) scripted.Reply {
			reply := scripted.Steps(r, writeNotes)
			reply.Model = "old"
			return reply
		})
		run := p.run(3, "--model", engine+"/new")
		contains(t, run.Cases[0].Reason, `the model "old" answered, not new`, "answers_as: old")
		equal(t, "what the other model changed", p.read(filepath.Base(run.Dir), run.Trials[0].Dir, "final.diff"), "")
		p.run(0, "--model", "renamed")
	})
}

func TestTrialsFromAnotherAddressAreNotMixedIn(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 20)
	passes := func(r scripted.Request) scripted.Reply { return scripted.Steps(r, writeNotes) }
	first := p.serve(passes)
	p.exits(0, "run", "--model", "openai-chat/old", "--out", "stored")
	p.exits(0, "run", "--model", "openai-chat/old", "--shard", "1/2", "--out", "shard1")
	second := scripted.Start(t, passes)
	p.env = append(p.env, second.Env()...)
	p.exits(0, "run", "--model", "openai-chat/old", "--shard", "2/2", "--out", "shard2")
	contains(t, p.exits(3, "report", "shard1", "shard2").stdout, "the trials of openai-chat/old differ in the provider's address")

	out := p.exits(0, append([]string{"run", "--out", "new", "--baseline-from", "stored"}, newAgainstOld...)...)
	contains(t, out.stderr, first.URL+"/v1 then, "+second.URL+"/v1 now", "run afresh")
	equal(t, "the stored trials", p.open("new").Models[0].Baseline.Stored, 0)
	contains(t, p.exits(2, "run", "--model", "openai-chat/old", "--out", "stored", "--resume").stderr, "the provider's address", "for openai-chat/old")
}

func TestAWrongAddressCanBeMendedAndTheRunResumed(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 2)
	server := p.serveFate(func(string, int, int) record.Outcome { return record.Pass })
	p.env = append(p.env, "OPENAI_BASE_URL="+server.URL+"/wrong")
	p.exits(3, twoTrials("out")...)
	p.checkResumed("out", 2, twoTrials("out"))
}

func TestTrialsOfAnotherProgramAreNotMixedIn(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 20)
	installed := filepath.Join(t.TempDir(), "node_modules", "agent")
	program(t, filepath.Join(installed, "bin", "agent"), "echo some notes >notes.txt")
	program(t, filepath.Join(installed, "package.json"), `{"version": "1"}`)
	p.suite("candidates: {old: &agent {engine: command, command: [" + installed + "/bin/agent]}, new: *agent}")
	p.exits(0, "run", "--model", "old", "--out", "stored")
	reused := func() int {
		return p.run(0, "--model", "new", "--baseline", "old", "--baseline-from", "stored").Models[0].Baseline.Stored
	}
	equal(t, "the stored trials of the same program", reused(), 20)
	program(t, filepath.Join(installed, "package.json"), `{"version": "2"}`)
	equal(t, "the stored trials of another", reused(), 0)
	contains(t, p.exits(2, "run", "--model", "old", "--out", "stored", "--resume").stderr, "the agent's program for old")
}

func TestAProgramIncludesTheFilesBesideItThatItMayRead(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 1)
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"main.sh": ". " + dir + "/lib/work.sh", "lib/work.sh": "echo some notes >notes.txt"})
	p.suite("readable: [" + dir + "]\nmodels: [command/sh " + dir + "/main.sh]")
	p.exits(0, "run", "--out", "out")
	p.exits(0, "run", "--out", "out", "--resume")
	testenv.Write(t, dir, map[string]string{"lib/work.sh": "true"})
	contains(t, p.exits(2, "run", "--out", "out", "--resume").stderr, "the agent's program")
}

func TestACaseThatDoingNothingPassesIsLeftOut(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a.py": "def add(a,b):\n    return a-b\n"})
	p.write(map[string]string{
		"fixtures/bare/fixture.yaml":  "prompts: [bare]\n",
		"fixtures/green/fixture.yaml": "prompts: [green]\nchecks: [\"true\"]\n",
	})
	p.record("layout", nil, recordedTurn{prompt: "layout", writes: map[string]string{"a.py": "def add(a, b):\n    return a - b\n"}})
	p.record("undone", []fixtures.Check{{Run: "grep -q add a.py"}},
		recordedTurn{prompt: "undone", writes: map[string]string{"a.py": "broken\n"}}, recordedTurn{prompt: "undone", writes: p.files})
	server := p.serve(func(r scripted.Request) scripted.Reply { return scripted.Steps(r, writeNotes) })
	for _, flags := range [][]string{{"--model", "openai/m"}, newAgainstOld} {
		out := p.exits(3, append([]string{"run"}, flags...)...).stdout
		contains(t, out, "every case is left out", "4 cases left out (bare, green, layout, undone): doing nothing passes")
	}
	equal(t, "the requests", len(server.Requests()), 0)

	p.record("real", nil, recordedTurn{prompt: "real", writes: map[string]string{"notes.txt": "some notes\n"}})
	for _, shard := range []string{"1", "2"} {
		p.exits(0, "run", "--model", "openai/m", "--shard", shard+"/2", "--out", "shard"+shard)
	}
	contains(t, p.exits(0, "report", "shard1", "shard2", "--out", "merged").stdout, "1 of 1 case passed")
	for _, report := range []string{"report.md", "junit.xml", "run.json"} {
		contains(t, p.read("merged", report), "green", "undone", "doing nothing passes")
	}
	equal(t, "the skipped tests", strings.Count(p.read("merged/junit.xml"), "<skipped"), 4)
	// With likeness off, nothing grades the last case either.
	contains(t, p.exits(3, "report", "merged", "--likeness", "advisory=true").stdout, "5 cases left out")
}
