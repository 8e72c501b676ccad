package trial

import (
	"slices"
	"strconv"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/conversation"
	"replaybench/internal/text"
)

// A history is the conversation as text, which is all that a new conversation
// is told of what went before.
type history struct {
	messages []conversation.Message
	// summary stands for what the recording compacted before the replay began.
	summary string
	added   int
	// localize turns the recording's absolute paths into relative ones.
	localize func(string) string
}

// recordedHistory returns what the recording said before a turn: its prompts,
// replies and asides, or its newest summary and what that kept.
func recordedHistory(s *session.Session, turnID string) *history {
	h := &history{localize: localizer(s.Dir)}
	var kept []session.Event
	for _, e := range s.Events {
		if e.Kind == session.KindPrompt && e.Turn == turnID {
			break
		}
		switch last := len(kept) - 1; {
		case e.Kind == session.KindReset:
			kept, h.summary = nil, ""
		case e.Kind == session.KindCompaction && e.Text != "":
			kept = slices.DeleteFunc(kept, func(old session.Event) bool { return e.KeptFrom == 0 || old.Seq < e.KeptFrom })
			h.summary = h.localize(e.Text)
		case e.Kind == session.KindReply && e.Turn == turnID:
		case e.Kind == session.KindReply && last >= 0 && kept[last].Kind == e.Kind && kept[last].Turn == e.Turn:
			kept[last] = e
		case e.Kind == session.KindPrompt, e.Kind == session.KindReply, e.Kind == session.KindAside:
			kept = append(kept, e)
		}
	}
	for _, e := range kept {
		h.add(e)
	}
	return h
}

// add appends a prompt, reply or aside.
func (h *history) add(e session.Event) {
	h.added++
	m := conversation.Message{ID: strconv.Itoa(h.added), Role: conversation.User, Blocks: []conversation.Block{{Type: conversation.Text, Text: h.localize(e.Text)}}}
	switch {
	case e.Kind == session.KindReply:
		m.Role = conversation.Assistant
	case e.Kind == session.KindAside && e.Speaker != "":
		m.Blocks[0].Type, m.Blocks[0].Label = conversation.Context, e.Speaker
	}
	h.messages = append(h.messages, m)
}

// follow mirrors what happened to the recording between two replayed turns. The
// recorded summary itself is left out: it holds the answer.
func (h *history) follow(between []session.Event, answer answer) (reset bool) {
	for _, e := range between {
		switch e.Kind {
		case session.KindAside:
			e.Text = answer.without(e.Text)
			h.add(e)
		case session.KindReset:
			h.messages, h.summary, reset = nil, "", true
		case session.KindCompaction:
			h.messages = append(h.messages, conversation.Message{Blocks: []conversation.Block{{Type: conversation.Summary, Compacted: e.Seq}}})
		case session.KindRewind:
			// What was taken back is not in the fixture, but the engine's mark is void.
			for i := range h.messages {
				h.messages[i].ID = ""
			}
		}
	}
	return reset
}

// prompt returns the text of the last message, which is the turn's prompt.
func (h *history) prompt() string { return h.messages[len(h.messages)-1].Blocks[0].Text }

// freshPrompt returns the prompt behind as much of the history as fits in limit
// UTF-16 units. The summary has first claim on half, then the newest messages.
func (h *history) freshPrompt(limit int) string {
	var parts []string
	summary := ""
	if h.summary != "" {
		summary = "Summary of the conversation's start: " + shorten(h.summary, limit/2)
		limit -= text.Units(summary)
	}
	for _, m := range slices.Backward(h.messages[:len(h.messages)-1]) {
		said := m.Render()
		if len(parts) == 0 {
			said = shorten(said, limit)
		} else if text.Units(said) > limit {
			parts = append(parts, "[earlier messages are left out]")
			break
		}
		if limit -= text.Units(said); said != "" {
			parts = append(parts, said)
		}
	}
	if summary != "" {
		parts = append(parts, summary)
	}
	if len(parts) == 0 {
		return h.prompt()
	}
	slices.Reverse(parts)
	return "<earlier_conversation>\nThis is the conversation so far. The files are as it left them.\n\n" +
		strings.Join(parts, "\n\n") + "\n</earlier_conversation>\n\n" + h.prompt()
}

// shorten keeps the two ends of a text that is over limit.
func shorten(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	half := max(limit/2, 0)
	return string(runes[:half]) + "\n[…]\n" + string(runes[len(runes)-half:])
}
