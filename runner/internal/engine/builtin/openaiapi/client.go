// Package openaiapi speaks OpenAI's Responses and Chat Completions APIs.
package openaiapi

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"replaybench/runner/internal/engine/provider"
	"replaybench/suites"
)

// requestOptions are given to a service directly, because the SDK's client
// would add the environment's key whatever the address.
func requestOptions(e provider.Endpoint, m suites.Model) []option.RequestOption {
	options := []option.RequestOption{option.WithBaseURL(e.BaseURL), option.WithHTTPClient(provider.Client{}), option.WithMaxRetries(0)}
	if e.Key != "" {
		options = append(options, option.WithAPIKey(e.Key))
	}
	for name := range e.Header {
		options = append(options, option.WithHeader(name, e.Header.Get(name)))
	}
	for _, name := range slices.Sorted(maps.Keys(m.Params)) {
		options = append(options, option.WithJSONSet(name, m.Params[name]))
	}
	return options
}

// rawEvents reads a streamed response without decoding it into the SDK's types,
// which would take longer than all else that we do with a request.
func rawEvents(resp *http.Response, err error) *ssestream.Stream[json.RawMessage] {
	return ssestream.NewStream[json.RawMessage](ssestream.NewDecoder(resp), err)
}

// streamError sorts an error event as an error response would be sorted.
func streamError(err error) error {
	if event, ok := errors.AsType[*ssestream.StreamError](err); ok {
		return provider.Classify(http.StatusOK, nil, event.Event.Data)
	}
	return err
}
