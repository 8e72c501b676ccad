package scripted

import (
	"errors"
	"fmt"
	"strings"
)

func readResponses(r *Request) error {
	r.System, r.Messages = r.Body.Get("instructions").Str, r.Body.Get("input").Array()
	var open openCalls
	replying, reasoned := false, false
	for i, item := range r.Messages {
		kind, role, id := item.Get("type").Str, item.Get("role").Str, item.Get("call_id").Str
		isCall := kind == "function_call" || kind == "custom_tool_call"
		fromModel := isCall || kind == "reasoning" || role == "assistant"
		if fromModel && !replying {
			r.Step, reasoned = r.Step+1, false
		}
		var err error
		switch {
		case !fromModel && i > 0 && r.Messages[i-1].Get("type").Str == "reasoning":
			err = errors.New("a reasoning item was provided without its required following item")
		case kind == "reasoning" && item.Get("encrypted_content").Str != "sealed:"+item.Get("id").Str:
			err = errors.New("the encrypted content of a reasoning item could not be verified")
		case isCall && strings.HasPrefix(id, thoughtID) && !reasoned:
			err = errors.New("a function_call was provided without its required reasoning item")
		case isCall:
			open = append(open, id)
		case strings.HasSuffix(kind, "_call_output"):
			err, r.Results = open.answer(id), append(r.Results, textOf(item.Get("output")))
		case kind == "agent_message" && strings.Contains(item.Raw, "NEW_TASK"):
			r.prompted(textOf(item.Get("content")) + item.Get("content.#(encrypted_content).encrypted_content").Str)
		case role == "user":
			err = open.settled()
			r.prompted(textOf(item.Get("content")))
		}
		if err != nil {
			return fmt.Errorf("input.%d: %w", i, err)
		}
		replying, reasoned = fromModel, reasoned || kind == "reasoning"
	}
	return open.settled()
}

func writeResponses(s *stream, r Request, reply Reply) {
	response := object{"id": newID("resp"), "object": "response", "model": reply.Model, "status": "in_progress"}
	s.send("response.created", object{"response": response})
	output := []object{}
	if _, reasons := callID(r); reasons {
		id := newID("rs")
		output = append(output, object{"type": "reasoning", "id": id, "summary": []any{}, "encrypted_content": "sealed:" + id})
	}
	part := object{"type": "output_text", "text": reply.Text, "annotations": []any{}}
	if reply.Stop == Refusal {
		part = object{"type": "refusal", "refusal": reply.Text}
	}
	if reply.Text != "" || reply.Stop == Refusal {
		output = append(output, object{"type": "message", "id": newID("msg"), "role": "assistant", "status": "completed", "content": []any{part}})
	}
	for _, call := range reply.Calls {
		id, _ := callID(r)
		item := object{"type": "function_call", "id": newID("fc"), "call_id": id, "name": call.Name, "arguments": call.Args}
		if call.Freeform {
			item = object{"type": "custom_tool_call", "id": newID("ctc"), "call_id": id, "name": call.Name, "input": call.Args}
		}
		if call.Namespace != "" {
			item["namespace"] = call.Namespace
		}
		output = append(output, item)
	}
	for i, item := range output {
		s.send("response.output_item.done", object{"output_index": i, "item": item})
	}
	response["status"], response["output"] = "completed", output
	response["usage"] = object{
		"input_tokens": InputTokens + CachedTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
		"output_tokens": OutputTokens, "output_tokens_details": object{"reasoning_tokens": 0}, "total_tokens": InputTokens + CachedTokens + OutputTokens,
	}
	if reply.Stop == CutOff {
		response["status"], response["incomplete_details"] = "incomplete", object{"reason": "max_output_tokens"}
	}
	s.send(fmt.Sprint("response.", response["status"]), object{"response": response})
}
