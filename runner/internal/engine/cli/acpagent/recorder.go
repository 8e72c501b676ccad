package acpagent

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"
	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
	"replaybench/runner/internal/engine"
)

var actions = map[acp.ToolKind]session.Action{
	acp.ToolKindRead: session.ActionRead, acp.ToolKindSearch: session.ActionSearch, acp.ToolKindExecute: session.ActionRun,
	acp.ToolKindEdit: session.ActionEdit, acp.ToolKindDelete: session.ActionEdit, acp.ToolKindMove: session.ActionEdit,
}

// A recorder is the client's side of a connection. It keeps a turn's events
// until the end, since an agent describes a call piece by piece.
type recorder struct {
	mu sync.Mutex
	// session is empty before the prompt, while a loaded session is played back.
	session string
	events  []*session.Event
	calls   map[string]*session.Event
	// outputs holds what each running call has shown so far.
	outputs map[string]string
	// reply gathers the chunks of the last event, if that is a reply.
	reply strings.Builder
	// overflow is called once the replies of the turn, counted in written, are too long to hold.
	overflow func()
	written  int
}

func (r *recorder) begin(id acp.SessionId) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session, r.calls, r.outputs = string(id), map[string]*session.Event{}, map[string]string{}
}

// handle grants every permission, since the sandbox is the fence. It offers no
// files and no terminal, which would act outside that.
func (r *recorder) handle(_ context.Context, method string, raw json.RawMessage) (any, *acp.RequestError) {
	params := gjson.ParseBytes(raw)
	r.mu.Lock()
	defer r.mu.Unlock()
	ours := r.session != "" && params.Get("sessionId").Str == r.session
	switch method {
	case acp.ClientMethodSessionUpdate:
		if ours {
			r.update(params.Get("update"))
		}
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		if ours {
			r.updateCall(params.Get("toolCall"))
		}
		for _, kind := range []acp.PermissionOptionKind{acp.PermissionOptionKindAllowOnce, acp.PermissionOptionKindAllowAlways} {
			if id := params.Get(`options.#(kind=="` + string(kind) + `").optionId`); id.Exists() {
				return object{"outcome": object{"outcome": "selected", "optionId": id.Str}}, nil
			}
		}
		return object{"outcome": object{"outcome": "cancelled"}}, nil
	default:
		return nil, acp.NewMethodNotFound(method)
	}
}

func (r *recorder) update(u gjson.Result) {
	switch u.Get("sessionUpdate").Str {
	case "agent_message_chunk":
		if n := len(r.events); n == 0 || r.events[n-1].Kind != session.KindReply {
			r.append(session.Event{Kind: session.KindReply})
			r.reply.Reset()
		}
		text := u.Get("content.text").Str
		if r.written += len(text); r.written > engine.LongestReply {
			r.reply.Reset()
			r.overflow()
			text = ""
		}
		r.reply.WriteString(text)
		r.events[len(r.events)-1].Text = r.reply.String()
	case "tool_call", "tool_call_update":
		r.updateCall(u)
	case "plan":
		plan := r.append(session.Event{Kind: session.KindTodos})
		for _, entry := range u.Get("entries").Array() {
			plan.Todos = append(plan.Todos, session.Todo{Text: entry.Get("content").Str, Status: entry.Get("status").Str})
		}
	}
}

func (r *recorder) updateCall(u gjson.Result) {
	id := u.Get("toolCallId").Str
	call := r.calls[id]
	if call == nil {
		// A title is the tool's name only if it is one word.
		name := cmp.Or(u.Get("name").Str, u.Get("title").Str)
		if name == "" || strings.Contains(name, " ") {
			name = cmp.Or(u.Get("kind").Str, "other")
		}
		call = r.append(session.Event{Kind: session.KindCall, ID: id, Tool: name})
		r.calls[id] = call
	}
	describe(call, u)
	var texts []string
	for _, text := range u.Get("content.#.content.text").Array() {
		texts = append(texts, text.Str)
	}
	r.outputs[id] = cmp.Or(strings.Join(texts, "\n"), u.Get("rawOutput").Str, r.outputs[id])
	switch acp.ToolCallStatus(u.Get("status").Str) {
	case acp.ToolCallStatusCompleted:
		r.append(session.Event{Kind: session.KindResult, ID: id, Outcome: session.Succeeded, Text: r.outputs[id]})
	case acp.ToolCallStatusFailed:
		r.append(session.Event{Kind: session.KindResult, ID: id, Outcome: session.Failed, Text: r.outputs[id]})
	}
}

// describe adds what an update says about a call.
func describe(call *session.Event, u gjson.Result) {
	call.Action = cmp.Or(actions[acp.ToolKind(u.Get("kind").Str)], call.Action)
	input := u.Get("rawInput")
	if input.IsObject() {
		call.Args = json.RawMessage(input.Raw)
	}
	if input.Get("subagent_type").Exists() {
		call.Action = session.ActionDelegate
	}
	if call.Action == session.ActionRun {
		call.Command = cmp.Or(input.Get("command").Str, input.Get("cmd").Str, call.Command, u.Get("title").Str)
		return
	}
	diffs := u.Get(`content.#(type=="diff")#`)
	for _, path := range append(u.Get("locations.#.path").Array(), diffs.Get("#.path").Array()...) {
		if !slices.Contains(call.Paths, path.Str) {
			call.Paths = append(call.Paths, path.Str)
		}
	}
	for i, diff := range diffs.Array() {
		edit := session.Edit{Op: session.EditReplace, Path: diff.Get("path").Str, Old: diff.Get("oldText").Str, New: diff.Get("newText").Str}
		call.Edits = append(call.Edits[:i], edit)
	}
}

func (r *recorder) append(e session.Event) *session.Event {
	e.Time = time.Now().UTC().Format(time.RFC3339Nano)
	r.events = append(r.events, &e)
	return &e
}

// finish stops recording and returns the events.
func (r *recorder) finish(completed bool) []session.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session = ""
	events := make([]session.Event, len(r.events))
	for i, e := range r.events {
		events[i] = *e
	}
	if n := len(events); completed && n > 0 && events[n-1].Kind == session.KindReply {
		events[n-1].Final = true
	}
	return events
}
