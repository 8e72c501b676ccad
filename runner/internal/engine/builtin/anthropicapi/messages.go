// Package anthropicapi speaks Anthropic's Messages API.
package anthropicapi

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
	"replaybench/runner/internal/engine/builtin/chat"
	"replaybench/runner/internal/engine/provider"
	"replaybench/suites"
)

// defaultMaxTokens leaves room for thinking and for writing a long file.
const defaultMaxTokens = 32_000

type api struct {
	messages anthropic.MessageService
	model    suites.Model
}

// New returns the API for one model.
func New(e provider.Endpoint, m suites.Model) chat.API {
	options := []option.RequestOption{option.WithBaseURL(e.BaseURL), option.WithHTTPClient(provider.Client{}), option.WithMaxRetries(0)}
	if e.Key != "" {
		options = append(options, option.WithAPIKey(e.Key))
	}
	for _, name := range slices.Sorted(maps.Keys(m.Params)) {
		options = append(options, option.WithJSONSet(name, m.Params[name]))
	}
	return &api{anthropic.NewMessageService(options...), m}
}

type conversation struct {
	messages *anthropic.MessageService
	params   anthropic.MessageNewParams
}

func (a *api) Open(system string, tools []chat.Tool) chat.Conversation {
	params := anthropic.MessageNewParams{
		Model:        a.model.ID,
		MaxTokens:    int64(cmp.Or(a.model.MaxTokens, defaultMaxTokens)),
		OutputConfig: anthropic.OutputConfigParam{Effort: anthropic.OutputConfigEffort(a.model.Effort)},
		// All trials share the first cache entry. The second follows the last
		// message without marking it, so earlier messages never change.
		System:       []anthropic.TextBlockParam{{Text: system, CacheControl: anthropic.NewCacheControlEphemeralParam()}},
		CacheControl: anthropic.NewCacheControlEphemeralParam(),
	}
	for _, t := range tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: t.Name, Description: anthropic.String(t.Description),
			InputSchema: anthropic.ToolInputSchemaParam{Properties: t.Properties, Required: t.Required},
		}})
	}
	return &conversation{&a.messages, params}
}

func (c *conversation) Next(ctx context.Context, in chat.Input) (chat.Reply, error) {
	params := c.params
	if blocks := userBlocks(in); len(blocks) > 0 {
		params.Messages = append(params.Messages, anthropic.NewUserMessage(blocks...))
	}
	message, args, err := c.stream(ctx, params)
	reply, blocks := read(message, args)
	if err != nil {
		return chat.Reply{Usage: reply.Usage, Model: reply.Model}, err
	}
	// The API returns empty messages, but does not take them back.
	if len(blocks) > 0 {
		params.Messages = append(params.Messages, anthropic.NewAssistantMessage(blocks...))
	}
	c.params = params
	return reply, nil
}

func userBlocks(in chat.Input) (blocks []anthropic.ContentBlockParamUnion) {
	for _, r := range in.Results {
		blocks = append(blocks, anthropic.NewToolResultBlock(r.CallID, r.Text, r.Failed))
	}
	for _, image := range in.Images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.MediaType, base64.StdEncoding.EncodeToString(image.Data)))
	}
	if in.Text != "" {
		blocks = append(blocks, anthropic.NewTextBlock(in.Text))
	}
	return blocks
}

// stream returns the message as far as it came, and each block's tool arguments as
// they were written, since the SDK does not keep those that are not JSON.
func (c *conversation) stream(ctx context.Context, params anthropic.MessageNewParams) (*anthropic.Message, map[int64][]byte, error) {
	stream := c.messages.NewStreaming(ctx, params)
	defer stream.Close()
	message := &anthropic.Message{}
	args := map[int64][]byte{}
	// The SDK copies a block's whole text for each piece, so it is given them joined.
	var pieces anthropic.MessageStreamEventUnion
	var text, thinking strings.Builder
	ended := false
	for stream.Next() {
		event := stream.Current()
		isPiece := event.Delta.Type == "text_delta" || event.Delta.Type == "thinking_delta"
		if pieces.Type != "" && (event.Index != pieces.Index || event.Delta.Type != pieces.Delta.Type) {
			pieces.Delta.Text, pieces.Delta.Thinking = text.String(), thinking.String()
			if err := message.Accumulate(pieces); err != nil {
				return message, nil, err
			}
			pieces.Type, text, thinking = "", strings.Builder{}, strings.Builder{}
		}
		if isPiece {
			pieces = event
			text.WriteString(event.Delta.Text)
			thinking.WriteString(event.Delta.Thinking)
		} else if err := message.Accumulate(event); err != nil {
			return message, nil, err
		}
		args[event.Index] = append(args[event.Index], event.Delta.PartialJSON...)
		ended = ended || event.Type == "message_stop"
	}
	if apiErr, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return message, nil, provider.Classify(http.StatusOK, nil, []byte(apiErr.RawJSON()))
	}
	if !ended {
		return message, nil, cmp.Or(stream.Err(), chat.ErrBrokenStream)
	}
	return message, args, nil
}

var stops = map[anthropic.StopReason]chat.Stop{
	"pause_turn": chat.Paused, "max_tokens": chat.CutOff, "refusal": chat.Refused, "model_context_window_exceeded": chat.FullContext,
}

// read returns a message as a reply, and as the blocks to send back.
func read(message *anthropic.Message, args map[int64][]byte) (reply chat.Reply, blocks []anthropic.ContentBlockParamUnion) {
	used := message.Usage
	reply = chat.Reply{
		Stop: stops[message.StopReason], Model: message.Model,
		Usage: session.Usage{Input: used.InputTokens, CacheRead: used.CacheReadInputTokens, CacheWrite: used.CacheCreationInputTokens, Output: used.OutputTokens},
	}
	for i, block := range message.Content {
		switch block.Type {
		case "text":
			if reply.Text += block.Text; strings.TrimSpace(block.Text) != "" {
				blocks = append(blocks, anthropic.NewTextBlock(block.Text))
			}
		case "tool_use":
			call := chat.Call{ID: block.ID, Name: block.Name, Args: cmp.Or(string(args[int64(i)]), string(block.Input))}
			input := json.RawMessage(call.Args)
			if !json.Valid(input) || !gjson.ParseBytes(input).IsObject() {
				input = json.RawMessage("{}")
			}
			reply.Calls, blocks = append(reply.Calls, call), append(blocks, anthropic.NewToolUseBlock(call.ID, input, call.Name))
		default:
			blocks = append(blocks, block.ToParam())
		}
	}
	return reply, blocks
}
