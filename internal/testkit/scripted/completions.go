package scripted

import (
	"errors"
	"fmt"
)

func readCompletions(r *Request) error {
	r.Messages = r.Body.Get("messages").Array()
	var open openCalls
	for i, m := range r.Messages {
		role, text, calls := m.Get("role").Str, textOf(m.Get("content")), m.Get("tool_calls").Array()
		err := open.settled()
		switch {
		case role == "tool":
			err, r.Results = open.answer(m.Get("tool_call_id").Str), append(r.Results, text)
		case role == "user":
			r.prompted(text)
		case role != "assistant":
			r.System += text
		case len(calls) == 0 && (m.Get("content").Value() == nil || m.Get("tool_calls").IsArray()):
			err = errors.New("an assistant message needs content or at least one tool call")
		default:
			r.Step++
			for _, call := range calls {
				open = append(open, call.Get("id").Str)
			}
		}
		if err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return open.settled()
}

func writeCompletions(s *stream, r Request, reply Reply) {
	id := newID("chatcmpl")
	chunk := func(fields object) {
		fields["id"], fields["object"], fields["created"], fields["model"] = id, "chat.completion.chunk", 1, reply.Model
		*s = append(*s, "data: "+encode(fields)+"\n\n")
	}
	delta := func(delta object, finish any) {
		chunk(object{"choices": []any{object{"index": 0, "delta": delta, "finish_reason": finish}}})
	}
	delta(object{"role": "assistant"}, nil)
	if text := halves(reply.Text); reply.Text != "" {
		delta(object{"content": text[0]}, nil)
		delta(object{"content": text[1]}, nil)
	}
	finish := "stop"
	for i, call := range reply.Calls {
		args := halves(call.Args)
		first := object{"index": i, "id": newID("call"), "type": "function", "function": object{"name": call.Name, "arguments": args[0]}}
		delta(object{"tool_calls": []any{first}}, nil)
		delta(object{"tool_calls": []any{object{"index": i, "function": object{"arguments": args[1]}}}}, nil)
		finish = "tool_calls"
	}
	delta(object{}, map[Stop]string{0: finish, CutOff: "length", Refusal: "content_filter"}[reply.Stop])
	if r.Body.Get("stream_options.include_usage").Bool() {
		chunk(object{"choices": []any{}, "usage": object{
			"prompt_tokens": InputTokens + CachedTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens},
			"completion_tokens": OutputTokens, "total_tokens": InputTokens + CachedTokens + OutputTokens,
		}})
	}
	*s = append(*s, "data: [DONE]\n\n")
}
