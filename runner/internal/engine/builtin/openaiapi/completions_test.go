package openaiapi

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"replaybench/fixtures/session"
	"replaybench/runner/internal/engine/builtin/chat"
	"replaybench/runner/internal/engine/provider"
	"replaybench/suites"
)

func TestTheHabitsOfCompatibleServers(t *testing.T) {
	events := func(chunks ...string) string { return "data: " + strings.Join(chunks, "\n\ndata: ") + "\n\n" }
	const usage = `"usage":{"prompt_tokens":5,"completion_tokens":1}`
	used := session.Usage{Input: 5, Output: 1}
	for name, test := range map[string]struct {
		body string
		want chat.Reply
	}{
		"no streaming": {
			"{\n\"choices\":[{\"finish_reason\":\"stop\",\"message\":{\"content\":\"ok\"}}]," + usage + "}", chat.Reply{Text: "ok", Usage: used},
		},
		"usage in every chunk, and no [DONE]": {
			events(`{"id":"1","choices":[{"delta":{"content":"o"}}],`+usage+`}`, `{"id":"2","choices":[{"delta":{"content":"k"},"finish_reason":"stop"}],`+usage+`}`),
			chat.Reply{Text: "ok", Usage: used},
		},
		"calls with no id or index": {
			events(`{"choices":[{"delta":{"tool_calls":[{"function":{"name":"a","arguments":"{}"}},{"function":{"name":"b","arguments":{"x":1}}}]},"finish_reason":"stop"}]}`),
			chat.Reply{Calls: []chat.Call{{ID: "call_2_0", Name: "a", Args: "{}"}, {ID: "call_2_1", Name: "b", Args: `{"x":1}`}}},
		},
		"calls that share an index": {
			events(`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"p","function":{"name":"a","arguments":"{}"}}]}}]}`,
				`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"q","function":{"name":"b","arguments":"{}"}}]},"finish_reason":"tool_calls"}]}`),
			chat.Reply{Calls: []chat.Call{{ID: "p", Name: "a", Args: "{}"}, {ID: "q", Name: "b", Args: "{}"}}},
		},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if w.Header().Set("Content-Type", "text/event-stream"); test.body[0] == '{' {
				w.Header().Set("Content-Type", "application/json")
			}
			_, _ = io.WriteString(w, test.body)
		}))
		got, err := NewCompletions(provider.Endpoint{BaseURL: server.URL}, suites.Model{ID: "m"}).Open("system", nil).Next(t.Context(), chat.Input{Text: "hi"})
		if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
		server.Close()
	}
}
