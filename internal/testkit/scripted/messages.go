package scripted

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// signature binds a thinking block to all that came before it, as the API does.
func signature(r *Request, messages int) string {
	sum := sha256.New()
	fmt.Fprint(sum, r.System, r.Body.Get("tools.#.name").Raw)
	for _, m := range r.Messages[:messages] {
		fmt.Fprint(sum, m.Get("role").Str, textOf(m.Get("content")))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func readMessages(r *Request) error {
	r.System, r.Messages = textOf(r.Body.Get("system")), r.Body.Get("messages").Array()
	switch {
	case r.Body.Get("max_tokens").Int() < 1 || r.Header.Get("Anthropic-Version") == "":
		return errors.New("max_tokens and anthropic-version are required")
	case r.Body.Get("messages.0.role").Str == "assistant":
		return errors.New("the first message must be the user's")
	}
	var open openCalls
	for i, m := range r.Messages {
		content := m.Get("content")
		// A system entry may only change a setting.
		if (content.Raw == `""` || len(content.Array()) == 0) && m.Get("role").Str != "system" {
			return fmt.Errorf("messages.%d: content must not be empty", i)
		}
		var err error
		switch m.Get("role").Str {
		case "user":
			err = r.readUserBlocks(content, &open)
		case "assistant":
			err = r.readAssistantBlocks(i, &open)
		}
		if err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return open.settled()
}

func (r *Request) readUserBlocks(content gjson.Result, open *openCalls) error {
	answers := len(*open) > 0
	for _, block := range content.Array() {
		switch kind := block.Get("type").Str; {
		case kind == "tool_result":
			if err := open.answer(block.Get("tool_use_id").Str); err != nil {
				return err
			}
			r.Results = append(r.Results, textOf(block.Get("content")))
		case len(*open) > 0:
			return open.settled()
		case kind == "text" && strings.TrimSpace(block.Get("text").Str) == "":
			return errors.New("text content blocks must not be empty")
		}
	}
	// Agents put reminders of their own beside tool results.
	if !answers {
		r.prompted(textOf(content))
	}
	return open.settled()
}

func (r *Request) readAssistantBlocks(i int, open *openCalls) error {
	if err := open.settled(); err != nil {
		return err
	}
	r.Step++
	blocks := r.Messages[i].Get("content").Array()
	for _, block := range blocks {
		switch kind := block.Get("type").Str; {
		case kind == "tool_use" && !block.Get("input").IsObject():
			return errors.New("tool_use.input must be an object")
		case kind == "tool_use":
			*open = append(*open, block.Get("id").Str)
		case kind == "thinking" && block.Get("signature").Str != signature(r, i):
			return errors.New("invalid `signature` in `thinking` block")
		case kind == "text" && strings.TrimSpace(block.Get("text").Str) == "":
			return errors.New("text content blocks must not be empty")
		}
	}
	if strings.HasPrefix(r.Messages[i].Get(`content.#(type=="tool_use").id`).Str, thoughtID) && blocks[0].Get("type").Str != "thinking" {
		return errors.New("the thinking block before a tool_use must be sent back")
	}
	return nil
}

// thoughtID begins the id of a call that came after reasoning.
const thoughtID = "call_thought"

// callID returns a new call's id. A model reasons when its name says so.
func callID(r Request) (id string, reasons bool) {
	if strings.Contains(r.Model, "thinking") {
		return newID(thoughtID), true
	}
	return newID("call"), false
}

func writeMessages(s *stream, r Request, reply Reply) {
	s.send("message_start", object{"message": object{
		"id": newID("msg"), "type": "message", "role": "assistant", "model": reply.Model, "content": []any{},
		"usage": object{"input_tokens": InputTokens, "cache_read_input_tokens": CachedTokens, "cache_creation_input_tokens": 0, "output_tokens": 1},
	}})
	index := 0
	block := func(start object, deltas ...object) {
		s.send("content_block_start", object{"index": index, "content_block": start})
		for _, delta := range deltas {
			s.send("content_block_delta", object{"index": index, "delta": delta})
		}
		s.send("content_block_stop", object{"index": index})
		index++
	}
	if _, reasons := callID(r); reasons {
		block(object{"type": "thinking", "thinking": ""},
			object{"type": "thinking_delta", "thinking": "Let me see."}, object{"type": "signature_delta", "signature": signature(&r, len(r.Messages))})
	}
	if text := halves(reply.Text); reply.Text != "" {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": text[0]}, object{"type": "text_delta", "text": text[1]})
	}
	stop := "end_turn"
	for _, call := range reply.Calls {
		id, _ := callID(r)
		args := halves(call.Args)
		block(object{"type": "tool_use", "id": id, "name": call.Name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": args[0]}, object{"type": "input_json_delta", "partial_json": args[1]})
		stop = "tool_use"
	}
	stop = map[Stop]string{0: stop, CutOff: "max_tokens", Refusal: "refusal"}[reply.Stop]
	s.send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}})
	s.send("message_stop", object{})
}
