package conversation

import (
	"slices"
	"strconv"
	"strings"

	"replaybench/internal/text"
)

// The roles that the rules tell apart. Any other is rendered as Assistant.
const (
	User      = "user"
	Assistant = "assistant"
)

// markerID names a leading message that stands in for compacted history.
const markerID = "compact-summary"

// A Message is one entry of a conversation.
type Message struct {
	ID     string
	Role   string
	Blocks []Block
}

// BlockType says what a Block holds. Types not listed here carry no text.
type BlockType string

// The types of block.
const (
	Text    BlockType = "text"
	Context BlockType = "context"
	Summary BlockType = "summary"
)

// A Block is one part of a message.
type Block struct {
	Type BlockType
	Text string
	// Label names a Context block.
	Label string
	// Compacted is how many messages a Summary block replaces.
	Compacted int
}

// Render returns the message as a model is shown it, or "" if it has no text.
func (m Message) Render() string {
	var parts []string
	for _, b := range m.Blocks {
		switch {
		case b.Type == Text && b.Text != "":
			parts = append(parts, b.Text)
		case b.Type == Context:
			parts = append(parts, "["+b.Label+"]: "+b.Text)
		}
	}
	switch {
	case len(parts) == 0:
		return ""
	case m.Role == User:
		return "User: " + strings.Join(parts, "\n")
	default:
		return "Assistant: " + strings.Join(parts, "\n")
	}
}

// unseen returns what the engine has missed: the messages after the mark, less
// its own reply and the new prompt. found is false when the mark is gone.
func unseen(conversation []Message, mark string) (messages []Message, found bool) {
	for i, m := range slices.Backward(conversation) {
		if mark == "" || m.ID != mark {
			continue
		}
		messages = conversation[i+1:]
		if len(messages) > 0 && messages[0].Role == Assistant {
			messages = messages[1:]
		}
		if n := len(messages); n > 0 && messages[n-1].Role == User {
			messages = messages[:n-1]
		}
		return messages, true
	}
	return nil, false
}

// summaryKey changes whenever the conversation is compacted.
func summaryKey(conversation []Message) string {
	for _, m := range slices.Backward(conversation) {
		if i := slices.IndexFunc(m.Blocks, func(b Block) bool { return b.Type == Summary }); i >= 0 {
			return "summary:" + strconv.Itoa(m.Blocks[i].Compacted)
		}
	}
	if len(conversation) > 0 && conversation[0].ID == markerID {
		return "marker:" + text.Hash(conversation[0].Render())
	}
	return ""
}
