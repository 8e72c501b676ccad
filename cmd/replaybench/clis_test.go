package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

// An agentCLI is a real agent, and how a scripted model works through it.
type agentCLI struct {
	program, version string
	// candidate is its settings in a suite, less the command.
	candidate, model string
	arguments        []string
	shell            func(command string) scripted.Call
	delegate         func(task string) []scripted.Call
	// forget is a shell command that deletes the agent's stored conversations.
	forget string
}

var (
	claudeCode = agentCLI{
		program: "claude", version: "2.1.358", candidate: "engine: claude-code, effort: high, model: claude-sonnet-5-6", model: "claude-sonnet-5-6",
		shell: func(command string) scripted.Call { return scripted.Tool("Bash", "command", command) },
		delegate: func(task string) []scripted.Call {
			return []scripted.Call{scripted.Tool("Agent", "description", "Help", "prompt", task, "model", "haiku")}
		},
		forget: "rm -r ~/.claude/projects",
	}
	codex = agentCLI{
		program: "codex", version: "0.177.3", candidate: "engine: codex, effort: high, model: gpt-6.2-sol", model: "gpt-6.2-sol",
		shell: func(command string) scripted.Call {
			script := fmt.Sprintf("text((await tools.exec_command({cmd: %q, yield_time_ms: 30000})).output)", command)
			return scripted.Call{Name: "exec", Args: script, Freeform: true}
		},
		delegate: func(task string) []scripted.Call {
			calls := []scripted.Call{scripted.Tool("spawn_agent", "task_name", "help", "message", task, "fork_turns", "none"), scripted.Tool("wait_agent")}
			calls[0].Namespace, calls[1].Namespace = "collaboration", "collaboration"
			return calls
		},
		forget: "rm -r ~/.codex/sessions",
	}
	openCode = agentCLI{
		program: "opencode", version: "1.19.5", arguments: []string{"acp"}, model: "m",
		candidate: `engine: acp, provider: openai, model: relay/m, env: {OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_CONFIG_CONTENT: '` +
			`{"provider": {"relay": {"npm": "@ai-sdk/openai-compatible", "models": {"m": {"modalities": {"input": ["text", "image"], "output": ["text"]}}},` +
			` "options": {"baseURL": "{env:OPENAI_BASE_URL}", "apiKey": "{env:OPENAI_API_KEY}"}}}}'}`,
		shell: func(command string) scripted.Call { return scripted.Tool("bash", "command", command) },
		delegate: func(task string) []scripted.Call {
			return []scripted.Call{scripted.Tool("task", "description", "Help", "prompt", task, "subagent_type", "general")}
		},
		forget: "rm -r ~/.local/share/opencode/opencode.db*",
	}
)

// eachCLI runs a test on real agents, each where it can reach only loopback.
func eachCLI(t *testing.T, test func(*testing.T, agentCLI), clis ...agentCLI) {
	t.Helper()
	t.Parallel()
	for _, cli := range clis {
		t.Run(cli.program, func(t *testing.T) {
			t.Parallel()
			if testenv.CLI(t, cli.program); testenv.OnLoopback(t) {
				test(t, cli)
			}
		})
	}
}

// use makes the agent the suite's model, beside these further settings.
func (p *project) use(cli agentCLI, settings string) {
	program := testenv.CLI(p.t, cli.program)
	if cli.program == "codex" {
		// npm's launcher is a link to a script, which needs node and another package.
		program = filepath.Join(os.Getenv("REPLAYBENCH_TEST_CLIS"), "node_modules/.bin/codex")
	}
	command := strings.Join(append([]string{strconv.Quote(program)}, cli.arguments...), ", ")
	p.suite(fmt.Sprintf("models: [agent]\ncandidates:\n  agent: {command: [%s], %s}\n%s", command, cli.candidate, settings))
}

// threeTurns records a fixture whose prompts ask for the files 1, 2 and 3.
func (p *project) threeTurns() {
	p.record("count", []fixtures.Check{{Run: "cat 1 2 3"}},
		recordedTurn{prompt: "/init is no command. Make file 1.", writes: map[string]string{"1": "made\n"}},
		recordedTurn{prompt: "Make file 2.", writes: map[string]string{"2": "made\n"}},
		recordedTurn{prompt: "Make file 3.", writes: map[string]string{"3": "made\n"}})
}

var fileWanted = regexp.MustCompile(`(?s).*Make file (\d)`)

// wanted returns the file that a request asks for last, or "" for a side request.
func wanted(r scripted.Request) string {
	match := fileWanted.FindStringSubmatch(r.Prompt)
	if match == nil || r.API == "openai-chat" && !r.Body.Get("tools").Exists() {
		return ""
	}
	return match[1]
}

// obey makes the file that a request asks for.
func (cli agentCLI) obey(r scripted.Request) scripted.Reply {
	if wanted(r) == "" {
		return scripted.Reply{Text: "Done."}
	}
	return scripted.Steps(r, cli.shell("echo made >"+wanted(r)))
}

// onlyTrial runs one trial of the suite, and returns its last attempt with its turns.
func (p *project) onlyTrial(code int) (record.Trial, []fixtures.Turn) {
	p.t.Helper()
	run := p.run(code, "--trials", "1")
	trial := run.Trials[len(run.Trials)-1]
	if trial.Retries > 0 && trial.Outcome != record.Error {
		p.t.Errorf("the trial needed a retry: %s", run.Trials[0].Reason)
	}
	turns, err := run.Replay(trial)
	if err != nil {
		p.t.Fatal(err)
	}
	return trial, turns
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
