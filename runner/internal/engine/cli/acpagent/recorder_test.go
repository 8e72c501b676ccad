package acpagent

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

// firstTurn plays what an agent sent during the first prompt of a recorded trace.
func firstTurn(t *testing.T, trace string) (turn session.Turn, answers []string) {
	t.Helper()
	var r recorder
	prompts := 0
	for line := range strings.Lines(trace) {
		message := gjson.Get(line, "msg")
		method := message.Get("method").Str
		if method == acp.AgentMethodSessionPrompt {
			if prompts++; prompts > 1 {
				break
			}
			r.begin(acp.SessionId(message.Get("params.sessionId").Str))
		}
		if gjson.Get(line, "dir").Str == "recv" && method != "" {
			if answer, _ := r.handle(t.Context(), method, json.RawMessage(message.Get("params").Raw)); answer != nil {
				answers = append(answers, fmt.Sprint(answer))
			}
		}
	}
	var s session.Session
	for _, e := range r.finish(true) {
		e.Turn = "1"
		s.Append(e)
	}
	return s.Turns()[0], answers
}

func TestRecordedTraces(t *testing.T) {
	for agent, allow := range map[string]string{"gemini-cli": "optionId:proceed_once", "opencode": "optionId:once"} {
		for _, mode := range []string{"auto-approve", "ask-permission"} {
			t.Run(agent+"/"+mode, func(t *testing.T) {
				turn, answers := firstTurn(t, testenv.Read(t, testenv.Data(t, "recorded", agent, "acp", mode+".jsonl")))
				var got []string
				for _, c := range turn.Calls {
					got = append(got, fmt.Sprintf("%s %s%s %d %s", c.Action, strings.Join(c.Paths, " "), c.Command, len(c.Edits), c.Outcome))
				}
				const want = "read /home/dev/calc/calc.go 0 success, edit /home/dev/calc/calc.go 1 success, run go test ./... 0 success"
				if strings.Join(got, ", ") != want || turn.Reply == "" {
					t.Errorf("calls %q, reply %q", got, turn.Reply)
				}
				if asked := mode == "ask-permission"; asked != strings.Contains(strings.Join(answers, ""), allow) {
					t.Errorf("answers: %q", answers)
				}
			})
		}
	}
}
