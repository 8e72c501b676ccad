package tree

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
)

func render(t *testing.T, s *session.Session) (asJSON, asText string) {
	t.Helper()
	var jsonOut, textOut strings.Builder
	if err := WriteJSON(&jsonOut, s, Options{}); err != nil {
		t.Fatal(err)
	}
	if err := WriteText(&textOut, s, Options{}); err != nil {
		t.Fatal(err)
	}
	return jsonOut.String(), textOut.String()
}

func TestNoControlCharacterReachesATerminal(t *testing.T) {
	const bad = "\x1b]0;\a\u009b\r\x7f"
	s := &session.Session{ID: bad, Dir: bad, Skipped: []session.Skip{{Reason: bad}}, Events: []session.Event{
		{Kind: session.KindPrompt, Turn: bad, Time: bad, Text: bad, Model: bad},
		{Kind: session.KindCall, Turn: bad, ID: bad, Tool: bad, Command: bad},
		{Kind: session.KindTodos, Todos: []session.Todo{{Text: bad}}},
		{Kind: bad, Turn: bad},
	}}
	asJSON, asText := render(t, s)
	if strings.ContainsFunc(asJSON+asText, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
		t.Errorf("got %q and %q", asJSON, asText)
	}
	if got := gjson.Get(asJSON, "turns.0.user_input").Str; got != bad {
		t.Errorf("the JSON holds %q", got)
	}
}

func TestArgumentsHaveOneSpelling(t *testing.T) {
	args := json.RawMessage(`{ "b": [1.50, "\u00e9\/<"], "a": {"y": null, "x": true} }`)
	asJSON, _ := render(t, &session.Session{Events: []session.Event{{Kind: session.KindCall, Turn: "1", Args: args}}})
	if got, want := gjson.Get(asJSON, "turns.0.tool_calls.0.proposed_args").Raw, `{"a":{"x":true,"y":null},"b":[1.50,"é/<"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWorkAheadOfTheFirstPromptIsShownButNoTurn(t *testing.T) {
	for format, want := range map[string]string{"claude-code": `[0,["0"]]`, "oc-chat": `[0,[]]`} {
		asJSON, _ := render(t, &session.Session{Format: format, Events: []session.Event{{Kind: session.KindCall}}})
		if got := gjson.Get(asJSON, "[turn_count,turns.#.turn_id]").Raw; got != want {
			t.Errorf("%s: got %s, want %s", format, got, want)
		}
	}
}

func TestLabelsKeepWholeCharacters(t *testing.T) {
	prompt := " a\n\tb " + strings.Repeat("c", 43) + "😀"
	got := Checkpoints(&session.Session{Events: []session.Event{{Seq: 7, Kind: session.KindPrompt, Text: prompt}}})
	if want := (Checkpoint{7, "user-turn", "❯ a b " + strings.Repeat("c", 43)}); len(got) != 1 || got[0] != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
