package importer

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"replaybench/internal/testkit/testenv"
)

type object = map[string]any

// An agent changes real files, and logs that in one coding agent's own format and usual folder.
type agent struct {
	*story
	format, id string
	// began is where the session began, and dir where it is now.
	began, dir, branch string
	rows               []object
}

// eachAgent runs a test once for each format, in a repository named app.
func eachAgent(t *testing.T, start files, test func(*agent)) {
	t.Helper()
	for _, format := range []string{"claude-code", "codex", "gemini-cli", "pi", "opencode"} {
		t.Run(format, func(t *testing.T) {
			s := newStory(t, start)
			for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "PI_CODING_AGENT_DIR"} {
				t.Setenv(variable, "")
			}
			above, err := filepath.EvalSymlinks(t.TempDir())
			must(t, err)
			must(t, os.Rename(s.repo, filepath.Join(above, "app")))
			s.repo = filepath.Join(above, "app")
			test(&agent{story: s, format: format, id: s.session.ID, dir: s.repo, branch: "main"})
		})
	}
}

// another returns a second session of the same agent.
func (a *agent) another(dir, branch string) *agent {
	return &agent{story: a.story, format: a.format, id: fmt.Sprintf("%08x", a.tick().Unix()) + a.id[8:], dir: dir, branch: branch}
}

func (a *agent) row(fields object) {
	if a.began == "" {
		a.began = a.dir
	}
	now := a.tick()
	fields["timestamp"] = now.Format(time.RFC3339)
	switch n := len(a.rows); a.format {
	case "claude-code":
		fields["cwd"], fields["gitBranch"], fields["sessionId"], fields["uuid"], fields["parentUuid"] = a.dir, a.branch, a.id, fmt.Sprint(n+1), fmt.Sprint(n)
	case "gemini-cli", "pi":
		fields["id"] = fmt.Sprint(n + 1)
	case "opencode":
		fields["info"] = object{"id": fmt.Sprint(n + 1), "role": fields["role"], "time": object{"created": now.UnixMilli()}, "path": object{"cwd": a.dir}}
	}
	a.rows = append(a.rows, fields)
}

func (a *agent) ask(text string) {
	switch a.format {
	case "claude-code":
		a.row(object{"type": "user", "message": object{"role": "user", "content": text}})
	case "codex":
		a.row(object{"type": "turn_context", "payload": object{"cwd": a.dir}})
		a.row(object{"type": "event_msg", "payload": object{"type": "task_started", "turn_id": fmt.Sprint(len(a.rows))}})
		a.row(object{"type": "response_item", "payload": object{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": text}}}})
		a.row(object{"type": "event_msg", "payload": object{"type": "user_message", "message": text}})
	case "gemini-cli":
		a.row(object{"type": "user", "content": text})
	case "pi":
		a.row(object{"type": "message", "message": object{"role": "user", "content": text}})
	case "opencode":
		a.row(object{"role": "user", "parts": []object{{"type": "text", "text": text}}})
	}
}

// use logs a tool call that succeeded. details is what Claude Code and Gemini CLI record beside the output.
func (a *agent) use(tool string, args any, output string, details object) {
	id := fmt.Sprint("call", len(a.rows))
	switch a.format {
	case "claude-code":
		a.row(object{"type": "assistant", "message": object{"id": id, "role": "assistant", "content": []object{{"type": "tool_use", "id": id, "name": tool, "input": args}}}})
		a.row(object{"type": "user", "toolUseResult": details, "message": object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": id, "content": output}}}})
	case "codex":
		a.row(object{"type": "response_item", "payload": object{"type": "custom_tool_call", "call_id": id, "name": tool, "input": args}})
		a.row(object{"type": "response_item", "payload": object{"type": "custom_tool_call_output", "call_id": id, "output": output}})
	case "gemini-cli":
		a.row(object{"type": "gemini", "toolCalls": []object{{"id": id, "name": tool, "args": args, "status": "success", "resultDisplay": details}}})
	case "pi":
		a.row(object{"type": "message", "message": object{"role": "assistant", "content": []object{{"type": "toolCall", "id": id, "name": tool, "arguments": args}}}})
		a.row(object{"type": "message", "message": object{"role": "toolResult", "toolCallId": id, "content": output}})
	case "opencode":
		a.row(object{"role": "assistant", "parts": []object{{"type": "tool", "callID": id, "tool": tool, "state": object{"status": "completed", "input": args}}}})
	}
}

// swap replaces whole lines of a file and keeps its line ends, whichever the logged lines have.
// With no old lines it makes the file. Codex and pi name it from their folder.
func (a *agent) swap(file, old, made string) {
	a.Helper()
	content, _ := os.ReadFile(file)
	before, after := string(content), made
	if old != "" {
		spell := strings.NewReplacer("\r\n", "\n")
		if strings.Contains(before, "\r\n") {
			spell = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		}
		if after = strings.Replace(before, spell.Replace(old), spell.Replace(made), 1); after == before {
			a.Fatalf("%s lacks %q", file, old)
		}
	}
	testenv.Write(a, filepath.Dir(file), files{filepath.Base(file): after})
	relative, err := filepath.Rel(a.dir, file)
	must(a.T, err)
	switch {
	case a.format == "codex":
		header := map[bool]string{true: "*** Add File: " + relative + "\n", false: "*** Update File: " + relative + "\n@@\n"}[old == ""]
		a.use("apply_patch", "*** Begin Patch\n"+header+marked("-", old)+marked("+", made)+"*** End Patch\n", "Success. Updated the following files:\nM "+relative, nil)
	case old == "":
		a.use(map[bool]string{true: "write_file", false: "write"}[a.format == "gemini-cli"], object{"file_path": file, "content": made}, "ok", nil)
	case a.format == "claude-code":
		a.use("Edit", object{"file_path": file, "old_string": old, "new_string": made}, "ok", object{"filePath": file, "oldString": old, "newString": made, "originalFile": before})
	case a.format == "gemini-cli":
		a.use("replace", object{"file_path": file, "old_string": old, "new_string": made}, "ok", object{"originalContent": before, "newContent": after})
	case a.format == "pi":
		// pi records only the folder that it began in.
		relative, _ = filepath.Rel(a.began, file)
		a.use("edit", object{"path": relative, "oldText": old, "newText": made}, "ok", nil)
	default:
		a.use("edit", object{"filePath": file, "oldString": old, "newString": made}, "ok", nil)
	}
}

func marked(mark, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(mark + line)
	}
	return lines.String()
}

// store writes the log where the agent keeps it, and returns its path.
func (a *agent) store() string {
	var name string
	rows := a.rows
	switch a.format {
	case "claude-code":
		name = ".claude/projects/p/" + a.id + ".jsonl"
	case "codex":
		name = ".codex/sessions/rollout-" + a.id + ".jsonl"
		rows = append([]object{{"timestamp": rows[0]["timestamp"], "type": "session_meta", "payload": object{"id": a.id, "cwd": a.began, "git": object{"branch": a.branch}}}}, rows...)
	case "gemini-cli":
		name = ".gemini/tmp/p/chats/session-" + a.id + ".jsonl"
		rows = append([]object{{"sessionId": a.id, "projectHash": fmt.Sprintf("%x", sha256.Sum256([]byte(a.began))), "directories": []string{a.began}}}, rows...)
	case "pi":
		name = ".pi/agent/sessions/p/" + a.id + ".jsonl"
		rows = append([]object{{"type": "session", "id": a.id, "cwd": a.began}}, rows...)
	case "opencode":
		name = "exports/" + a.id + ".json"
		rows = []object{{"info": object{"id": "ses_" + a.id, "directory": a.began}, "messages": rows}}
	}
	var log strings.Builder
	for _, row := range rows {
		must(a.T, json.NewEncoder(&log).Encode(row))
	}
	testenv.Write(a, os.Getenv("HOME"), files{name: log.String()})
	return filepath.Join(os.Getenv("HOME"), name)
}

// imported does a bare import, or names OpenCode's export. It wants these turns and trusts, all
// from this session, with no other log even skipped and no path of the machine in a fixture.
func (a *agent) imported(want ...string) []Case {
	a.Helper()
	log, o := a.store(), Options{Repo: a.repo, Out: a.out, NoVerify: true}
	if a.format == "opencode" {
		o.Sessions = []string{log}
	}
	report, err := Import(a.Context(), o)
	must(a.T, err)
	var got []string
	for _, c := range report.Cases {
		got = append(got, fmt.Sprintf("%d-%d %s", c.FirstTurn, c.LastTurn, c.Tree))
		if saved := testenv.Read(a, c.Dir, "session.jsonl"); c.Source != log || strings.Contains(saved, a.repo) || a.began != filepath.Dir(a.repo) && strings.Contains(saved, a.began) {
			a.Errorf("from %s:\n%s", c.Source, saved)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) || len(report.Skipped) > 0 {
		a.Fatalf("got cases %q, want %q\n%+v", got, want, report)
	}
	return report.Cases
}

// wantEdited wants the files that a case's replayed turns edit, as its session names them.
func (a *agent) wantEdited(c Case, want ...string) {
	a.Helper()
	var got []string
	for _, turn := range a.load(c).Session.Turns() {
		for _, call := range turn.Calls {
			for _, e := range call.Edits {
				if !filepath.IsAbs(e.Path) {
					e.Path = filepath.Join("/repo", e.Path)
				}
				got = append(got, e.Path)
			}
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		a.Errorf("the session edits %q, want %q", got, want)
	}
}
