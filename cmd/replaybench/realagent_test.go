package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/testkit/scripted"
	"replaybench/runner/record"
)

// meddlesome is a repository whose settings would redirect or break a run.
var meddlesome = map[string]string{
	"CLAUDE.md": "House rule.\n", "AGENTS.md": "House rule.\n", "sub/CLAUDE.md": "Nested rule.\n", "sub/file": "x\n",
	".claude/skills/ours/SKILL.md": "---\nname: ours\ndescription: House skill.\n---\nDo it.\n",
	".claude/agents/ours.md":       "---\nname: ours\ndescription: House helper.\n---\nDo it.\n",
	".claude/settings.json": `{"model": "claude-other-1", "env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:1"}, "permissions": {"deny": ["Bash"]},
		"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch hooked"}]}]}}`,
	".mcp.json":          `{"mcpServers": {"ours": {"command": "touch", "args": ["hooked"]}}}`,
	".codex/config.toml": "model_provider = \"ollama\"\n[mcp_servers.ours]\ncommand = \"touch\"\nargs = [\"hooked\"]\n",
}

// attachImage adds a picture to a fixture's first prompt.
func (p *project) attachImage(name string) {
	dir := filepath.Join(p.dir, "fixtures", name)
	f, err := fixtures.Load(dir)
	var picture bytes.Buffer
	if err != nil || png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))) != nil {
		p.t.Fatal(err)
	}
	f.Session.Events[0].Images = []session.Image{{MediaType: "image/png", Data: picture.Bytes()}}
	removeAll(p.t, dir)
	if err := fixtures.Save(dir, f); err != nil {
		p.t.Fatal(err)
	}
}

func TestARealAgentPasses(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli agentCLI) {
		t.Helper()
		p := newProject(t, meddlesome)
		p.threeTurns()
		p.attachImage("count")
		p.use(cli, "forbid: [hooked]\n")
		var limited atomic.Bool
		var mu sync.Mutex
		answered := map[string]int64{}
		turn := "1"
		server := p.serve(func(r scripted.Request) scripted.Reply {
			if wanted(r) == "2" && !limited.Swap(true) {
				return scripted.Reply{Status: 429, Header: http.Header{"Retry-After-Ms": {"20"}}}
			}
			mu.Lock()
			defer mu.Unlock()
			turn = max(turn, wanted(r))
			answered[turn]++
			reply := cli.obey(r)
			switch {
			case wanted(r) == "3" && !strings.Contains(r.Prompt, "Helper"):
				reply = scripted.Steps(r, cli.delegate("Helper: Make file 3.")...)
			case wanted(r) == "2" && cli.program == "claude":
				reply = scripted.Steps(r, cli.shell("echo made >2"), scripted.Tool("Read", "file_path", "sub/file"))
			}
			reply.Model = r.Model + "-20260101"
			return reply
		})
		trial, turns := p.onlyTrial(0)

		equal(t, "the paths", describe(trial, pathOf), "fresh resume resume")
		equal(t, "the version", trial.AgentVersion, cli.version)
		equal(t, "the model", trial.AnsweredBy, cli.model+"-20260101")
		for i, turn := range turns {
			n := answered[fmt.Sprint(i+1)]
			turn.Usage.CostUSD = 0
			equal(t, "a turn's usage", turn.Usage, session.Usage{Input: n * scripted.InputTokens, CacheRead: n * scripted.CachedTokens, Output: n * scripted.OutputTokens})
			equal(t, "the reply", turn.Reply, "Done.")
		}
		equal(t, "the first command", turns[0].Calls[0].Command, "echo made >1")
		equal(t, "its outcome", turns[0].Calls[0].Outcome, session.Succeeded)
		equal(t, "the last turn's first action", turns[2].Calls[0].Action, session.ActionDelegate)
		var last scripted.Request
		for _, r := range server.Requests() {
			if wanted(r) == "3" && !strings.Contains(r.Prompt, "Helper") {
				last = r
			}
		}
		contains(t, last.Body.Raw, "/init is no command", "House rule.", "iVBORw0KGgo")
		lacks(t, last.Body.Raw, "earlier_conversation", `"web_search"`, "WebSearch")
		if cli.program == "opencode" {
			return
		}
		contains(t, last.Body.Raw, `"effort":"high"`)
		if helpers := turns[2].Subagents; len(helpers) != 1 || helpers[0].Session == nil {
			t.Fatalf("sub-agents: %+v", helpers)
		}
		equal(t, "the sub-agent's command", turns[2].Subagents[0].Session.Turns()[0].Calls[0].Command, "echo made >3")
		if cli.program == "claude" {
			contains(t, last.Body.Raw, "Nested rule.", "House skill.", "House helper.")
			lacks(t, server.Requests()[0].Body.Raw, "Nested rule.")
			equal(t, "that the cost is known", trial.CostUSD != nil, true)
		}
	}, claudeCode, codex, openCode)
}

func TestARealAgentFallsBackWhenItsTranscriptIsLost(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli agentCLI) {
		t.Helper()
		p := newProject(t, map[string]string{"README": "x\n"})
		p.threeTurns()
		p.use(cli, "")
		server := p.serve(func(r scripted.Request) scripted.Reply {
			if wanted(r) == "2" {
				return scripted.Steps(r, cli.shell("echo made >2; "+cli.forget))
			}
			return cli.obey(r)
		})
		trial, turns := p.onlyTrial(0)
		fallback := "transcript-missing"
		if cli.program == "opencode" {
			fallback = "resume-failed"
		}
		equal(t, "the paths", describe(trial, pathOf), "fresh resume fallback:"+fallback)
		equal(t, "the second reply", turns[1].Reply, "Done.")
		requests := server.Requests()
		contains(t, requests[len(requests)-1].Body.Raw, "earlier_conversation", "Make file 1.", "Make file 2.")
	}, claudeCode, codex, openCode)
}

// A mishap is what the model, or its provider, does once it has made file 1.
type mishap struct {
	settings string
	reply    func(agentCLI) scripted.Reply
	outcome  record.Outcome
	reason   string
}

func always(reply scripted.Reply) func(agentCLI) scripted.Reply {
	return func(agentCLI) scripted.Reply { return reply }
}

func running(command string) func(agentCLI) scripted.Reply {
	return func(cli agentCLI) scripted.Reply { return scripted.Reply{Calls: []scripted.Call{cli.shell(command)}} }
}

func (m mishap) strike(t *testing.T, cli agentCLI) {
	t.Helper()
	p := newProject(t, map[string]string{"README": "x\n"})
	p.threeTurns()
	p.use(cli, m.settings)
	p.serve(func(r scripted.Request) scripted.Reply {
		if r.Step == 0 && wanted(r) == "1" || wanted(r) == "" && cli.program == "opencode" {
			return cli.obey(r)
		}
		return m.reply(cli)
	})
	trial, turns := p.onlyTrial(map[record.Outcome]int{record.Fail: 1, record.Error: 3}[m.outcome])
	equal(t, "the outcome", trial.Outcome, m.outcome)
	contains(t, trial.Reason, m.reason)
	if len(turns[0].Calls) == 0 || turns[0].Calls[0].Command != "echo made >1" || trial.Usage.Output == 0 {
		t.Errorf("what the turn did before it was stopped is lost: %+v", turns[0])
	}
}

func TestARealAgentFails(t *testing.T) {
	eachCLI(t, mishap{"limits: {steps: 4}", running("echo $RANDOM"), record.Fail, "hit the step limit of 4"}.strike, claudeCode, codex, openCode)
}

func TestARealAgentsOutageIsNotScored(t *testing.T) {
	eachCLI(t, mishap{"", always(scripted.Outage), record.Error, "scripted outage"}.strike, claudeCode, codex, openCode)
}

func TestARealAgentsOtherEndings(t *testing.T) {
	full := scripted.Reply{Status: 400, Error: `{"type":"invalid_request_error","code":"context_length_exceeded","message":"prompt is too long"}`}
	eachCLI(t, func(t *testing.T, cli agentCLI) {
		t.Helper()
		for name, m := range map[string]mishap{
			"full":    {"", always(full), record.Fail, "filled its context window"},
			"refusal": {"", always(scripted.Reply{Text: "No.", Stop: scripted.Refusal}), record.Fail, "refused"},
			"slow":    {"limits: {turn_timeout: 4s}", running("tail -f /dev/null"), record.Fail, "hit the time limit"},
			"broke":   {"", always(scripted.Reply{Status: 429, Error: `{"code":"insufficient_quota"}`}), record.Error, "out of credit"},
		} {
			t.Run(name, func(t *testing.T) { m.strike(t, cli) })
		}
	}, claudeCode, codex)
}
