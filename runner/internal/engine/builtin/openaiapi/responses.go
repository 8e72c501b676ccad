package openaiapi

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"

	"replaybench/internal/text"
	"replaybench/runner/internal/engine/builtin/chat"
	"replaybench/runner/internal/engine/provider"
	"replaybench/suites"
)

type responsesAPI struct {
	service responses.ResponseService
	model   suites.Model
}

// NewResponses returns the Responses API for one model.
func NewResponses(e provider.Endpoint, m suites.Model) chat.API {
	return &responsesAPI{responses.NewResponseService(requestOptions(e, m)...), m}
}

type responsesConversation struct {
	service *responses.ResponseService
	params  responses.ResponseNewParams
}

func (a *responsesAPI) Open(system string, tools []chat.Tool) chat.Conversation {
	params := responses.ResponseNewParams{
		Model: a.model.ID, Instructions: param.NewOpt(system),
		Reasoning: shared.ReasoningParam{Effort: shared.ReasoningEffort(a.model.Effort)},
		// Nothing is left on the provider's side, so reasoning must come back to us.
		Store:   param.NewOpt(false),
		Include: []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
	}
	if a.model.MaxTokens > 0 {
		params.MaxOutputTokens = param.NewOpt(int64(a.model.MaxTokens))
	}
	for _, t := range tools {
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: t.Name, Description: param.NewOpt(t.Description), Parameters: t.Schema(), Strict: param.NewOpt(false),
		}})
	}
	return &responsesConversation{&a.service, params}
}

func (c *responsesConversation) Next(ctx context.Context, in chat.Input) (chat.Reply, error) {
	params := c.params
	if !params.PromptCacheKey.Valid() {
		params.PromptCacheKey = param.NewOpt(text.Hash(params.Instructions.Value + in.Text))
	}
	items := append(params.Input.OfInputItemList, inputItems(in)...) //nolint:gocritic // c.params keeps its own length
	params.Input.OfInputItemList = items
	response, output, err := c.stream(ctx, params)
	if err != nil {
		return chat.Reply{}, err
	}
	// Reasoning that nothing follows is not taken back.
	for len(output) > 0 && output[len(output)-1].Get("type").Str == "reasoning" {
		output = output[:len(output)-1]
	}
	for _, item := range output {
		items = append(items, param.Override[responses.ResponseInputItemUnionParam](json.RawMessage(item.Raw)))
	}
	params.Input.OfInputItemList = items
	c.params = params
	return readResponse(response, output), nil
}

func inputItems(in chat.Input) (items []responses.ResponseInputItemUnionParam) {
	for _, r := range in.Results {
		item := responses.ResponseInputItemParamOfFunctionCallOutput(r.Text)
		item.OfFunctionCallOutput.CallID = param.NewOpt(r.CallID)
		items = append(items, item)
	}
	if !in.HasPrompt() {
		return items
	}
	content := responses.ResponseInputMessageContentListParam{responses.ResponseInputContentParamOfInputText(in.Text)}
	for _, image := range in.Images {
		content = append(content, responses.ResponseInputContentUnionParam{OfInputImage: &responses.ResponseInputImageParam{
			ImageURL: param.NewOpt(chat.DataURL(image)), Detail: responses.ResponseInputImageDetailAuto,
		}})
	}
	message := responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleUser)
	message.OfMessage.Type = responses.EasyInputMessageTypeMessage
	return append(items, message)
}

// stream returns the finished response and its output items, as received.
func (c *responsesConversation) stream(ctx context.Context, params responses.ResponseNewParams) (response gjson.Result, output []gjson.Result, err error) {
	stream := c.service.NewStreaming(ctx, params)
	defer stream.Close()
	for stream.Next() {
		switch event := stream.Current(); event.Type {
		case "response.output_item.done":
			output = append(output, gjson.Get(event.RawJSON(), "item"))
		case "response.completed", "response.incomplete":
			response = gjson.Get(event.RawJSON(), "response")
		case "response.failed":
			return response, nil, provider.Classify(http.StatusOK, nil, []byte(gjson.Get(event.RawJSON(), "response.error").Raw))
		case "error":
			return response, nil, provider.Classify(http.StatusOK, nil, []byte(event.RawJSON()))
		}
	}
	if !response.Exists() {
		return response, nil, cmp.Or(streamError(stream.Err()), chat.ErrBrokenStream)
	}
	// Some servers list the output only at the end.
	if len(output) == 0 {
		output = response.Get("output").Array()
	}
	return response, output, nil
}

func readResponse(response gjson.Result, output []gjson.Result) chat.Reply {
	reply := chat.Reply{Model: response.Get("model").Str, Usage: provider.OpenAIUsage(response.Get("usage"))}
	for _, item := range output {
		switch item.Get("type").Str {
		case "function_call":
			reply.Calls = append(reply.Calls, chat.Call{ID: item.Get("call_id").Str, Name: item.Get("name").Str, Args: item.Get("arguments").Str})
		case "message":
			for _, part := range item.Get("content").Array() {
				if reply.Text += part.Get("text").Str + part.Get("refusal").Str; part.Get("type").Str == "refusal" {
					reply.Stop = chat.Refused
				}
			}
		}
	}
	switch {
	case response.Get("incomplete_details.reason").Str == "content_filter":
		reply.Stop = chat.Refused
	case response.Get("status").Str == "incomplete":
		reply.Stop = chat.CutOff
	}
	return reply
}
