package provider

import (
	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
)

// OpenAIUsage reads the usage of either OpenAI API, whose input includes the
// cached tokens.
func OpenAIUsage(usage gjson.Result) session.Usage {
	input, output := "input_tokens", "output_tokens"
	if usage.Get("prompt_tokens").Exists() {
		input, output = "prompt_tokens", "completion_tokens"
	}
	details := usage.Get(input + "_details")
	u := session.Usage{
		CacheRead: details.Get("cached_tokens").Int(), CacheWrite: details.Get("cache_write_tokens").Int(),
		Output: usage.Get(output).Int(),
	}
	u.Input = max(usage.Get(input).Int()-u.CacheRead-u.CacheWrite, 0)
	return u
}
