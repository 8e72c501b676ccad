package github

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"replaybench/internal/testkit/testenv"
)

// description is GitHub's own OpenAPI description of its REST API.
type description struct {
	operations map[*regexp.Regexp]operation
	parameters map[string]gjson.Result

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

type operation struct {
	template string
	methods  map[string]gjson.Result
}

var loadDescription = sync.OnceValues(func() (*description, error) {
	data, err := os.ReadFile(os.Getenv("REPLAYBENCH_TEST_OPENAPI"))
	if err != nil {
		return nil, err
	}
	d := &description{operations: map[*regexp.Regexp]operation{}, parameters: gjson.GetBytes(data, "components.parameters").Map(), compiler: jsonschema.NewCompiler()}
	for template, methods := range gjson.GetBytes(data, "paths").Map() {
		pattern := regexp.MustCompile(`\\\{[^}]+\\\}`).ReplaceAllString(regexp.QuoteMeta(template), `([^/]+)`)
		d.operations[regexp.MustCompile("^"+pattern+"$")] = operation{template, methods.Map()}
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	d.compiler.DefaultDraft(jsonschema.Draft4)
	return d, d.compiler.AddResource("file:///api.json", document)
})

// validate holds a request to the description.
func (d *description) validate(r *http.Request, path string, body []byte) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	method := strings.ToLower(r.Method)
	var best operation
	for pattern, op := range d.operations {
		// Of two templates that fit, the one with more fixed parts is meant.
		if op.methods[method].Exists() && pattern.MatchString(path) && (best.template == "" || strings.Count(op.template, "{") < strings.Count(best.template, "{")) {
			best = op
		}
	}
	op := best.methods[method]
	if !op.Exists() {
		return fmt.Errorf("%s %s is no operation", r.Method, path)
	}
	if err := d.validateQuery(op, r.URL.Query()); err != nil || !op.Get("requestBody").Exists() && len(body) == 0 {
		return err
	}
	pointer := "/paths/" + url.PathEscape(strings.ReplaceAll(best.template, "/", "~1")) + "/" + method + "/requestBody/content/application~1json/schema"
	schema, err := d.compiler.Compile("file:///api.json#" + pointer)
	if err != nil {
		return err
	}
	for key := range gjson.ParseBytes(body).Map() {
		if schema.Properties[key] == nil {
			return fmt.Errorf("the body has the unknown key %q", key)
		}
	}
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

func (d *description) validateQuery(op gjson.Result, query url.Values) error {
	schemas := map[string]gjson.Result{}
	for _, p := range op.Get("parameters").Array() {
		if name, ok := strings.CutPrefix(p.Get("$ref").Str, "#/components/parameters/"); ok {
			p = d.parameters[name]
		}
		if p.Get("in").Str == "query" {
			schemas[p.Get("name").Str] = p.Get("schema")
		}
	}
	for name := range query {
		schema, value := schemas[name], query.Get(name)
		_, notNumber := strconv.Atoi(value)
		allowed := schema.Get("enum").Array()
		if !schema.Exists() || schema.Get("type").Str == "integer" && notNumber != nil ||
			len(allowed) > 0 && !slices.ContainsFunc(allowed, func(v gjson.Result) bool { return v.Str == value }) {
			return fmt.Errorf("the query may not have %s=%s", name, value)
		}
	}
	return nil
}

func TestTheDescriptionRefusesBadRequests(t *testing.T) {
	if os.Getenv("REPLAYBENCH_TEST_OPENAPI") == "" {
		testenv.Missing(t, "REPLAYBENCH_TEST_OPENAPI, the path of api.github.com.json from @octokit/openapi")
	}
	d, err := loadDescription()
	if err != nil {
		t.Fatal(err)
	}
	for _, bad := range [][3]string{
		{"POST", "/repos/o/r/issues/1/comments", `{}`},
		{"POST", "/repos/o/r/issues/1/comments", `{"body":"b","text":"t"}`},
		{"POST", "/repos/o/r/check-runs", `{"name":"n","head_sha":"s","status":"completed","conclusion":"red"}`},
		{"POST", "/repos/o/r/statuses/abc", `{"state":"neutral"}`},
		{"GET", "/repos/o/r/pulls?state=any", ""},
		{"GET", "/repos/o/r/comment-list", ""},
	} {
		r, _ := http.NewRequest(bad[0], bad[1], nil)
		if err := d.validate(r, r.URL.Path, []byte(bad[2])); err == nil {
			t.Errorf("%v passes", bad)
		}
	}
}
