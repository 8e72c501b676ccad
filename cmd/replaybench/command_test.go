package main

import (
	"os"
	"path/filepath"
	"testing"

	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

// program writes an executable shell script.
func program(t *testing.T, path, script string) {
	t.Helper()
	testenv.Write(t, filepath.Dir(path), map[string]string{filepath.Base(path): "#!/bin/sh\n" + script})
	if err := os.Chmod(path, 0o755); err != nil {
		t.Fatal(err)
	}
}

// commandProject has an agent in its checkout, which makes the turn's file,
// prints what it was given and then runs script.
func commandProject(t *testing.T, settings, script string) *project {
	t.Helper()
	p := newProject(t, map[string]string{"README": "x\n"})
	p.threeTurns()
	program(t, filepath.Join(p.dir, "tools/agent"), `turn=$REPLAYBENCH_AGENT_TURN resumed=$REPLAYBENCH_AGENT_RESUMED state=$REPLAYBENCH_AGENT_STATE
		echo made >$turn; echo "$1 $REPLAYBENCH_AGENT_MODEL $OURS resumed=$resumed"; cat; `+script)
	p.suite("models: [agent]\ncandidates:\n  agent: {engine: command, model: m, command: [../tools/agent, arg], env: {OURS: set}, " + settings + "}\n")
	return p
}

func TestACommandGetsItsHistoryUnlessItKeepsIt(t *testing.T) {
	t.Parallel()
	for last, script := range map[string]string{
		"fallback:no-session":         "",
		"resume":                      `touch $state/$REPLAYBENCH_AGENT_SESSION`,
		"fallback:transcript-missing": `if [ $turn = 2 ]; then rm -r $state; mkfifo $state; else touch $state/log; fi`,
		"fallback:resume-failed":      `touch $state/log; [ $turn$resumed != 31 ] || exit 11`,
	} {
		t.Run(last, func(t *testing.T) {
			t.Parallel()
			p := commandProject(t, "", script)
			p.attachImage("count")
			trial, turns := p.onlyTrial(0)
			equal(t, "the last path", trial.Turns[2].Path, last)
			contains(t, turns[0].Reply, "arg m set resumed=0\n/init is no command", "[An image came with this message. It is saved as /")
			if last == "resume" {
				equal(t, "the last reply", turns[2].Reply, "arg m set resumed=1\nMake file 3.")
			} else {
				contains(t, turns[2].Reply, "resumed=0\n<earlier_conversation>", "Make file 1.", "Make file 2.")
			}
		})
	}
}

func TestHowACommandEnds(t *testing.T) {
	t.Parallel()
	const ask = `curl -s -H "Authorization: Bearer $OPENAI_API_KEY" $OPENAI_BASE_URL/chat/completions -d '{"model":"m","messages":[{"role":"user","content":"hi"}]}'`
	for name, c := range map[string]struct {
		settings, script string
		code             int
		outcome          record.Outcome
		reason, model    string
	}{
		"its model fails":     {"", "echo went in circles >&2; exit 10", 1, record.Fail, "went in circles", ""},
		"it crashes":          {"", "echo no such flag >&2; exit 1", 3, record.Error, "exited with code 1: no such flag", ""},
		"it avoids the relay": {"provider: openai", "", 3, record.Error, "sent its model no request", ""},
		"another answers":     {"provider: openai", ask, 3, record.Error, `the model "m-mini" answered, not m`, "m-mini"},
		"a gateway renames":   {"provider: openai, answers_as: m-mini", ask, 0, record.Pass, "", "m-mini"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, "curl")
			p := commandProject(t, c.settings, c.script)
			p.serve(func(scripted.Request) scripted.Reply { return scripted.Reply{Text: "Hello.", Model: "m-mini"} })
			trial, _ := p.onlyTrial(c.code)
			equal(t, "the outcome", trial.Outcome, c.outcome)
			equal(t, "the model", trial.AnsweredBy, c.model)
			contains(t, trial.Reason, c.reason)
		})
	}
}

func TestAnAgentThatCannotStartIsBadInput(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"README": "x\n"})
	p.threeTurns()
	bin := t.TempDir()
	// With no other folder on PATH, nobody's own agent can be found.
	p.env = append(p.env, "PATH="+bin+":"+filepath.Join(p.dir, "node_modules/.bin"))
	refused := func(model string, wanted ...string) {
		t.Helper()
		contains(t, p.exits(2, "run", "--out", "out", "--model", model).stderr, wanted...)
	}
	refused("claude-code/m", "ANTHROPIC_API_KEY is empty", "cannot run claude", "npm install --global @anthropic-ai/claude-code")
	refused("command/./absent", "cannot run ./absent", `correct "command"`)
	refused("acp//bin/sh", `"provider: anthropic"`)
	server := p.serve(func(scripted.Request) scripted.Reply { return scripted.Reply{} })
	program(t, filepath.Join(bin, "claude"), "echo its install script did not run >&2; exit 1")
	refused("claude-code/m", "--version fails", "its install script did not run")
	program(t, filepath.Join(p.dir, "node_modules/.bin/codex"), "")
	refused("codex/m", "trials must not see your checkout", "npm install --global @openai/codex")
	p.suite("candidates:\n  keyed: {engine: command, command: [/bin/sh], api_key_env: OPENAI_API_KEY}\n")
	refused("keyed", "never given a key")
	if _, err := os.Stat(filepath.Join(p.dir, "out")); err == nil || len(server.Requests()) > 0 {
		t.Error("a run was begun")
	}
}

func TestAProgramThatSpeaksNoACPIsAnError(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"README": "x\n"})
	p.threeTurns()
	p.suite("network: true\n")
	program(t, filepath.Join(p.dir, "agent"), "echo Welcome; echo unknown option >&2; exit 2")
	trial := p.run(3, "--model", "acp/./agent", "--trials", "1").Trials[0]
	contains(t, trial.Reason, "exited with code 2: unknown option")
}
