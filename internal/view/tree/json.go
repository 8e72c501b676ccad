package tree

import (
	"bufio"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
)

// WriteJSON writes the replay/v0 tree on one line, with sorted keys and no
// spaces, so that equal trees have equal bytes. It holds no copy of the tree.
func WriteJSON(out io.Writer, s *session.Session, opts Options) error {
	ids, count, get := turns(s, opts.Turn)
	counts := countKinds(s)
	w := jsonWriter{Writer: bufio.NewWriterSize(out, 64<<10)}
	w.open('{')
	w.key("event_count").number(int64(len(s.Events)))
	w.key("event_counts").open('{')
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		w.key(string(kind)).number(int64(counts[kind]))
	}
	w.close('}')
	w.key("schema").text("replay/v0")
	w.key("session_id").text(s.ID)
	w.key("skipped_count").number(int64(len(s.Skipped)))
	w.key("source_dir").optional(opts.Source)
	w.key("turn_count").number(int64(count))
	writeList(w.key("turns"), ids, func(id string) { w.turn(s, get(id)) })
	w.close('}')
	_ = w.WriteByte('\n') // Flush reports any error.
	return w.Flush()
}

func (w *jsonWriter) turn(s *session.Session, t turn) {
	text := func(e *session.Event) { w.text(e.Text) }
	w.open('{')
	w.key("assistant_is_final").literal(strconv.FormatBool(t.final != nil))
	if w.key("assistant_message"); t.final != nil {
		w.text(t.final.Text)
	} else {
		w.literal("null")
	}
	writeList(w.key("assistant_message_history"), t.history, text)
	writeList(w.key("errors"), t.errors, text)
	writeList(w.key("other_events"), t.others, func(e *session.Event) { w.other(s, e) })
	writeList(w.key("subagents"), t.subagents, func(agent span) { w.subagent(t.id, agent) })
	writeList(w.key("tool_calls"), t.calls, w.call)
	w.key("ts_first").optional(t.first.Time)
	w.key("ts_last").optional(t.last.Time)
	w.key("turn_id").text(t.id)
	if w.key("user_input"); t.prompt != nil {
		w.text(asTyped(t.prompt))
	} else {
		w.literal("null")
	}
	w.close('}')
}

func (w *jsonWriter) call(c span) {
	w.open('{')
	w.key("outcome").optional(string(c.end.Outcome))
	if w.key("proposed_args"); len(c.start.Args) > 0 {
		w.value(string(c.start.Args))
	} else {
		w.literal("{}")
	}
	w.key("tool_call_id").text(c.id)
	w.key("tool_name").text(c.start.Tool)
	w.key("ts_completed").optional(c.end.Time)
	w.key("ts_proposed").literal("null")
	w.key("ts_started").optional(c.start.Time)
	w.close('}')
}

func (w *jsonWriter) subagent(turnID string, agent span) {
	w.open('{')
	w.key("outcome").optional(string(agent.end.Outcome))
	w.key("parent_turn_id").text(turnID)
	w.key("subagent_session_id").text(agent.id)
	w.key("ts_completed").optional(agent.end.Time)
	w.key("ts_started").optional(agent.start.Time)
	w.close('}')
}

// other writes an event in OC Chat's envelope, unless it came in one.
func (w *jsonWriter) other(s *session.Session, e *session.Event) {
	record := gjson.ParseBytes(e.Raw)
	if record.IsObject() && record.Get("kind").Str == string(e.Kind) {
		w.value(record.Raw)
		return
	}
	w.open('{')
	w.key("kind").text(string(e.Kind))
	if payload := record.Get("payload"); payload.IsObject() {
		w.key("payload").value(payload.Raw)
	} else {
		w.key("payload").payload(e)
	}
	w.key("session_id").text(s.ID)
	w.key("tool_call_id").optional(e.ID)
	w.key("ts").optional(e.Time)
	w.key("turn_id").text(e.Turn)
	w.close('}')
}

func (w *jsonWriter) payload(e *session.Event) {
	w.open('{')
	switch e.Kind {
	case session.KindUsage:
		w.key("cache_read").number(e.Usage.CacheRead)
		w.key("cache_write").number(e.Usage.CacheWrite)
		w.key("cost_usd").literal(strconv.FormatFloat(e.Usage.CostUSD, 'f', -1, 64))
		w.key("input").number(e.Usage.Input)
		w.key("model").optional(e.Model)
		w.key("output").number(e.Usage.Output)
	case session.KindTodos:
		writeList(w.key("todos"), e.Todos, func(todo session.Todo) {
			w.open('{')
			w.key("status").text(todo.Status)
			w.key("text").text(todo.Text)
			w.close('}')
		})
	}
	w.close('}')
}
