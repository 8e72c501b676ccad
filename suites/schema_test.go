package suites

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"replaybench/internal/disk/strictyaml"
	"replaybench/internal/testkit/testenv"
)

const schemaFile = "suite.schema.json"

// holdToType checks that a schema has the keys and kinds of a Go type.
func holdToType(t *testing.T, where string, schema gjson.Result, want reflect.Type) {
	t.Helper()
	kinds := map[reflect.Kind]string{
		reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.String: "string",
		reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
	}
	if kind := schema.Get("type"); kind.Type == gjson.String && kind.Str != kinds[want.Kind()] {
		t.Errorf("%s: the schema has %s and the loader %s", where, kind.Str, want)
	}
	switch want.Kind() {
	case reflect.Slice:
		holdToType(t, where+"[]", schema.Get("items"), want.Elem())
	case reflect.Map:
		holdToType(t, where+".*", schema.Get("additionalProperties"), want.Elem())
	case reflect.Struct:
		fields, properties := strictyaml.Fields(want), schema.Get("properties").Map()
		delete(fields, "mined") // The loader refuses it in a suite's check.
		if keys, described := slices.Sorted(maps.Keys(fields)), slices.Sorted(maps.Keys(properties)); !slices.Equal(keys, described) || schema.Get("additionalProperties").Raw != "false" {
			t.Errorf("%s: the schema has %v and the loader %v", where, described, keys)
		}
		for key, field := range fields {
			holdToType(t, where+"."+key, properties[key], field)
		}
	}
}

func TestTheSchemaHasTheLoadersKeys(t *testing.T) {
	schema := gjson.Parse(testenv.Read(t, schemaFile))
	holdToType(t, "suite", schema, reflect.TypeFor[file]())
	if got := schema.Get("properties.candidates.additionalProperties.properties.engine.enum").Array(); !slices.EqualFunc(got, engines, func(a gjson.Result, b string) bool { return a.Str == b }) {
		t.Errorf("the schema has the engines %v", got)
	}
	limits := []byte("limits:")
	for key, limit := range schema.Get("properties.limits.properties").Map() {
		limits = fmt.Appendf(limits, "\n  %s: %s", key, limit.Get("default").Raw)
	}
	if f, err := parseFile("defaults", limits, nil); err != nil || f.Settings.Limits != defaultSettings().Limits {
		t.Errorf("the schema's defaults are not the loader's: %s %v", limits, err)
	}
}

func TestTheSchemaAndTheLoaderAgree(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	if err != nil {
		t.Fatal(err)
	}
	for valid, snippets := range map[bool][]string{
		true: {
			"schema: replaybench/suite/v1", "exclude: [a, b-*]", "checks: [make, {run: make, restore: []}]", "env: {A: 1, B: x}", "limits: {turn_timeout: 1h30m}", "budget: 0.5",
			"candidates: {a: {engine: acp, command: [x], provider: openai}}", "prices: {m: {input: 0, output: 1.5}}", "likeness: {min_done: 0.9, advisory: true}",
		},
		false: {
			"schema: v2", "model: x", "checks: [{restore: []}]", "env: {A-B: 1}", "limits: {turn_timeout: 15}", "limits: {steps: 0}", "trials: 1.5", "budget: 0",
			"candidates: {a: {model: x}}", "candidates: {a: {engine: openai, model: m, base_url: localhost}}", "prices: {m: {input: 1}}", "likeness: {min_done: 2}",
			"mode: loose", "sandbox: on", "setup: make", "exclude: a",
		},
	} {
		for _, snippet := range snippets {
			text := []byte("fixtures: [x]\n" + snippet)
			var value any
			if err := yaml.Unmarshal(text, &value); err != nil {
				t.Fatal(err)
			}
			schemaErr := schema.Validate(value)
			if _, loaderErr := parseFile("suite", text, nil); (schemaErr == nil) != valid || (loaderErr == nil) != valid {
				t.Errorf("%s: the schema says %v and the loader %v", snippet, schemaErr, loaderErr)
			}
		}
	}
}
