package tree

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
)

// An object is encoded with sorted keys, as replay/v0 asks.
type object = map[string]any

// WriteJSON writes the replay/v0 tree on one line, with sorted keys and no
// spaces, so that equal trees have equal bytes.
func WriteJSON(out io.Writer, s *session.Session, opts Options) error {
	ids, count, get := turns(s, opts.Turn)
	head, err := encode(object{
		"event_count": len(s.Events), "event_counts": countKinds(s), "schema": "replay/v0", "session_id": s.ID,
		"skipped_count": len(s.Skipped), "source_dir": orNull(opts.Source), "turn_count": count,
	})
	if err != nil {
		return err
	}
	// The turns sort last, and are written one by one so that a long session is not held twice.
	w := bufio.NewWriter(out)
	fmt.Fprintf(w, `%s,"turns":[`, bytes.TrimSuffix(head, []byte("}")))
	for i, id := range ids {
		encoded, err := encode(turnObject(s, get(id)))
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s%s", ","[:min(i, 1)], encoded)
	}
	fmt.Fprintln(w, "]}")
	return w.Flush()
}

// encode also escapes the control characters that JSON allows and a terminal obeys.
func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	encoded := bytes.TrimSpace(out.Bytes())
	for at := bytes.IndexFunc(encoded, unicode.IsControl); at >= 0; at = bytes.IndexFunc(encoded, unicode.IsControl) {
		control, size := utf8.DecodeRune(encoded[at:])
		encoded = bytes.ReplaceAll(encoded, encoded[at:at+size], fmt.Appendf(nil, `\u%04x`, control))
	}
	return encoded, err
}

func turnObject(s *session.Session, t turn) object {
	text := func(e *session.Event) any { return e.Text }
	o := object{
		"turn_id": t.id, "ts_first": orNull(t.first.Time), "ts_last": orNull(t.last.Time), "user_input": nil,
		"assistant_is_final": t.final != nil, "assistant_message": nil, "assistant_message_history": list(t.history, text),
		"errors": list(t.errors, text), "tool_calls": list(t.calls, callObject),
		"other_events": list(t.others, func(e *session.Event) any { return otherObject(s, e) }),
		"subagents": list(t.subagents, func(agent span) any {
			return object{
				"subagent_session_id": agent.id, "parent_turn_id": t.id, "outcome": orNull(agent.end.Outcome),
				"ts_started": orNull(agent.start.Time), "ts_completed": orNull(agent.end.Time),
			}
		}),
	}
	if t.prompt != nil {
		o["user_input"] = asTyped(t.prompt)
	}
	if t.final != nil {
		o["assistant_message"] = t.final.Text
	}
	return o
}

func callObject(c span) any {
	return object{
		"tool_call_id": c.id, "tool_name": c.start.Tool, "proposed_args": recorded(string(c.start.Args)), "outcome": orNull(c.end.Outcome),
		"ts_proposed": nil, "ts_started": orNull(c.start.Time), "ts_completed": orNull(c.end.Time),
	}
}

// otherObject puts an event in OC Chat's envelope, unless it came in one.
func otherObject(s *session.Session, e *session.Event) any {
	record := gjson.ParseBytes(e.Raw)
	if record.IsObject() && record.Get("kind").Str == string(e.Kind) {
		return recorded(record.Raw)
	}
	var payload any = object{}
	switch u, given := e.Usage, record.Get("payload"); {
	case given.IsObject():
		payload = recorded(given.Raw)
	case e.Kind == session.KindUsage:
		payload = object{"input": u.Input, "cache_read": u.CacheRead, "cache_write": u.CacheWrite, "output": u.Output, "cost_usd": u.CostUSD, "model": orNull(e.Model)}
	case e.Kind == session.KindTodos:
		payload = object{"todos": list(e.Todos, func(todo session.Todo) any { return object{"text": todo.Text, "status": todo.Status} })}
	}
	return object{"kind": e.Kind, "payload": payload, "session_id": s.ID, "tool_call_id": orNull(e.ID), "ts": orNull(e.Time), "turn_id": e.Turn}
}

// recorded decodes JSON from a log, so that its keys get sorted. Numbers keep
// their spelling, and no JSON at all is an empty object.
func recorded(raw string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(raw))
	if decoder.UseNumber(); decoder.Decode(&value) != nil {
		return object{}
	}
	return value
}

func orNull[T ~string](text T) any {
	if text == "" {
		return nil
	}
	return text
}

func list[T any](items []T, convert func(T) any) []any {
	converted := make([]any, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
