// Package chat is what the built-in agent needs of a model API.
package chat

import (
	"context"
	"encoding/base64"
	"errors"

	"replaybench/fixtures/session"
)

// An API starts conversations with one model.
type API interface {
	Open(system string, tools []Tool) Conversation
}

// A Conversation only ever grows, and returns the model's messages to it as
// they came: prompt caches and signed reasoning both depend on that.
type Conversation interface {
	// Next sends the conversation with in added, and reads the reply. On an error
	// the conversation is as it was, so the call can be repeated, and the reply
	// holds at most the usage.
	Next(ctx context.Context, in Input) (Reply, error)
}

// A Tool describes a tool to the model.
type Tool struct {
	Name, Description string
	// Properties and Required are those of a JSON Schema for an object.
	Properties map[string]any
	Required   []string
}

// Schema returns the whole JSON Schema of the tool's arguments.
func (t Tool) Schema() map[string]any {
	return map[string]any{"type": "object", "properties": t.Properties, "required": t.Required}
}

// Input is a prompt or tool results. It is empty to let a paused reply go on.
type Input struct {
	Text    string
	Images  []session.Image
	Results []Result
}

// HasPrompt reports whether the input is a message from the user.
func (in Input) HasPrompt() bool { return in.Text != "" || len(in.Images) > 0 }

// A Result answers a Call.
type Result struct {
	CallID string
	Text   string
	Failed bool
}

// A Reply is one message from the model.
type Reply struct {
	Text  string
	Calls []Call
	Stop  Stop
	Usage session.Usage
	// Model is the provider's name for the model that answered.
	Model string
}

// A Call is a tool call. Args may be any text at all.
type Call struct{ ID, Name, Args string }

// Stop says why a reply ended.
type Stop int

// The reasons to stop.
const (
	Done Stop = iota
	Paused
	CutOff
	FullContext
	Refused
)

// ErrBrokenStream is a reply that ended without its closing event.
var ErrBrokenStream = errors.New("the provider's stream ended before the reply did")

// DataURL returns an image as a URL.
func DataURL(image session.Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}
