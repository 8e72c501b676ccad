package openaiapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"replaybench/runner/internal/engine/builtin/chat"
	"replaybench/runner/internal/engine/provider"
	"replaybench/suites"
)

type completionsAPI struct {
	service openai.ChatCompletionService
	model   suites.Model
	// tools holds each tool's JSON by name, since encoding them is most of a short request.
	tools sync.Map
}

// NewCompletions returns the Chat Completions API for one model.
func NewCompletions(e provider.Endpoint, m suites.Model) chat.API {
	options := append(requestOptions(e, m), option.WithMiddleware(streamWholeReply))
	return &completionsAPI{service: openai.NewChatCompletionService(options...), model: m}
}

// streamWholeReply turns the answer of a server that does not stream into a
// stream of one event.
func streamWholeReply(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	resp, err := next(req)
	if err != nil || !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json") {
		return resp, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	event := bytes.NewBufferString("data: ")
	if err := json.Compact(event, body); err != nil {
		return nil, fmt.Errorf("the provider's reply is not JSON: %w", err)
	}
	event.WriteString("\n\n")
	streamed := *resp
	streamed.Header.Set("Content-Type", "text/event-stream")
	streamed.Body = io.NopCloser(event)
	return &streamed, nil
}

type completionsConversation struct {
	service *openai.ChatCompletionService
	params  openai.ChatCompletionNewParams
}

func (a *completionsAPI) Open(system string, tools []chat.Tool) chat.Conversation {
	params := openai.ChatCompletionNewParams{
		Model: a.model.ID, ReasoningEffort: shared.ReasoningEffort(a.model.Effort),
		Messages:      []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(system)},
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	}
	if a.model.MaxTokens > 0 {
		params.MaxCompletionTokens = openai.Int(int64(a.model.MaxTokens))
	}
	for _, t := range tools {
		params.Tools = append(params.Tools, a.tool(t))
	}
	return &completionsConversation{&a.service, params}
}

func (a *completionsAPI) tool(t chat.Tool) openai.ChatCompletionToolUnionParam {
	encoded, known := a.tools.Load(t.Name)
	if !known {
		tool := openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{Name: t.Name, Description: openai.String(t.Description), Parameters: t.Schema()})
		data, err := json.Marshal(tool)
		if err != nil {
			return tool // The request will say what is wrong.
		}
		encoded, _ = a.tools.LoadOrStore(t.Name, json.RawMessage(data))
	}
	return param.Override[openai.ChatCompletionToolUnionParam](encoded)
}

func (c *completionsConversation) Next(ctx context.Context, in chat.Input) (chat.Reply, error) {
	params := c.params
	for _, r := range in.Results {
		params.Messages = append(params.Messages, openai.ToolMessage(r.Text, r.CallID))
	}
	if in.HasPrompt() {
		params.Messages = append(params.Messages, userMessage(in))
	}
	var resp *http.Response
	err := c.service.NewStreaming(ctx, params, option.WithResponseInto(&resp)).Err()
	stream := rawEvents(resp, err)
	defer stream.Close()
	var got completion
	for stream.Next() {
		got.add(gjson.ParseBytes(stream.Current()))
	}
	switch {
	case stream.Err() != nil || got.finish == "":
		return chat.Reply{}, cmp.Or(streamError(stream.Err()), chat.ErrBrokenStream)
	case got.finish == "error":
		return chat.Reply{}, chat.ErrBrokenStream
	}
	reply := got.reply(len(params.Messages))
	params.Messages = append(params.Messages, assistantMessage(reply, got.reasoning.String()))
	c.params = params
	return reply, nil
}

func userMessage(in chat.Input) openai.ChatCompletionMessageParamUnion {
	if len(in.Images) == 0 {
		return openai.UserMessage(in.Text)
	}
	parts := []openai.ChatCompletionContentPartUnionParam{openai.TextContentPart(in.Text)}
	for _, image := range in.Images {
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: chat.DataURL(image)}))
	}
	return openai.UserMessage(parts)
}

func assistantMessage(reply chat.Reply, reasoning string) openai.ChatCompletionMessageParamUnion {
	var message openai.ChatCompletionAssistantMessageParam
	if reply.Text != "" || len(reply.Calls) == 0 {
		message.Content.OfString = openai.String(reply.Text)
	}
	for _, call := range reply.Calls {
		// Local servers parse the history's arguments, and refuse it if they cannot.
		if !gjson.Valid(call.Args) {
			call.Args = "{}"
		}
		message.ToolCalls = append(message.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
				ID: call.ID, Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Args},
			},
		})
	}
	// Servers that send reasoning under this key want it back.
	if reasoning != "" {
		message.SetExtraFields(map[string]any{"reasoning_content": reasoning})
	}
	return openai.ChatCompletionMessageParamUnion{OfAssistant: &message}
}
