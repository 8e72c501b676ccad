package relay

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"replaybench/runner/internal/engine/provider"
)

// A request is what an agent asks of the provider.
type request struct {
	route  string
	beta   bool
	header http.Header
	body   []byte
	json   gjson.Result
	model  string
	// leads is set for a request that may be the main agent's: it offers tools,
	// unlike one for a title or a summary, and is not marked as a sub-agent's.
	leads bool
}

func parseRequest(route string, req *http.Request, body []byte) *request {
	r := &request{route: route, beta: req.URL.Query().Get("beta") == "true", header: req.Header, body: body}
	if json.Valid(body) {
		r.json = gjson.ParseBytes(body)
	}
	r.model = r.json.Get("model").Str
	delegated := req.Header.Get("X-Claude-Code-Agent-Id")+req.Header.Get("X-Openai-Subagent") != ""
	r.leads = !delegated && (r.json.Get("tools.0").Exists() || r.json.Get(`input.#(type=="additional_tools")`).Exists())
	return r
}

var (
	// localTool matches the types of tool that the agent runs itself.
	localTool = regexp.MustCompile(`^(|custom|function|namespace|local_shell|apply_patch|tool_search.*|(bash|text_editor|memory)_\d+)$`)
	// plainData matches the keys of what the provider only reads, whatever it looks
	// like. A call's "input" is such too, but not a request's.
	plainData = regexp.MustCompile(`^(input_schema|input_examples|parameters|schema|(client_)?metadata)$`)
	// webModel matches models that search the web unasked.
	webModel = regexp.MustCompile(`(?i)search|sonar|:online`)
)

// screen says why a request may not be sent. The agent's shell can use the
// relay too, so nothing is left to the agent's settings.
func (c Config) screen(r *request) error {
	if !r.json.IsObject() {
		return errors.New("the relay takes only an uncompressed JSON object")
	}
	web, seen := "", map[string]bool{}
	for key := range r.json.ForEach {
		name := strings.ToLower(key.Str)
		switch {
		case seen[name]:
			return fmt.Errorf("the request has %q twice", name)
		case name == "api_base", name == "base_url":
			return fmt.Errorf("the relay does not pass on %q, which would have a gateway send its key elsewhere", name)
		case name == "mcp_servers", name == "web_search_options", name == "plugins":
			web = name
		}
		seen[name] = true
	}
	if c.Network {
		return nil
	}
	if webModel.MatchString(r.model) && !provider.SameModel(c.Model, r.model) {
		web = r.model
	}
	if web == "" {
		web = webUse(r.json, 0)
	}
	if web != "" {
		return fmt.Errorf("the request would have the provider reach the web (%s), and the suite allows no network; turn that off in the agent, or set \"network: true\"", web)
	}
	return nil
}

// webUse returns the first hosted tool or linked file in a request, or "".
func webUse(value gjson.Result, depth int) string {
	const deepest = 32
	if depth > deepest {
		return "nesting too deep to check"
	}
	for key, member := range value.ForEach {
		switch name := strings.ToLower(key.Str); {
		case plainData.MatchString(name), name == "input" && depth > 0:
			continue
		case name == "tools":
			if tool := hostedTool(member); tool != "" {
				return tool
			}
		case (name == "url" || strings.HasSuffix(name, "_url")) && member.Str != "" && !strings.HasPrefix(member.Str, "data:"):
			return name
		}
		if member.Type == gjson.JSON {
			if use := webUse(member, depth+1); use != "" {
				return use
			}
		}
	}
	return ""
}

func hostedTool(tools gjson.Result) string {
	for _, tool := range tools.Array() {
		for key, value := range tool.ForEach {
			if strings.EqualFold(key.Str, "type") && !localTool.MatchString(value.Str) {
				return value.Str
			}
		}
	}
	return ""
}
