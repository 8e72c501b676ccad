package scripted

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// A stream is a reply's server-sent events.
type stream []string

// send adds an event that is named by its type.
func (s *stream) send(kind string, event object) {
	event["type"] = kind
	*s = append(*s, "event: "+kind+"\ndata: "+encode(event)+"\n\n")
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }

// halves cuts text in two between characters, as a stream would.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// textOf returns content that is a string, or the text of its parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var parts []string
	for _, part := range content.Array() {
		if text := part.Get("text"); text.Exists() {
			parts = append(parts, text.Str)
		}
	}
	return strings.Join(parts, "\n")
}

// openCalls holds the ids of the tool calls that still lack a result.
type openCalls []string

func (o *openCalls) answer(id string) error {
	i := slices.Index(*o, id)
	if i < 0 {
		return fmt.Errorf("the tool result for %q follows no such call", id)
	}
	*o = slices.Delete(*o, i, i+1)
	return nil
}

func (o openCalls) settled() error {
	if len(o) > 0 {
		return fmt.Errorf("the tool call %q has no result directly after it", o[0])
	}
	return nil
}

func (r *Request) prompted(text string) { r.Prompt, r.Results, r.Step = text, nil, 0 }
