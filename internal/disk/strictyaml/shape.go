package strictyaml

import (
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"replaybench/internal/text/words"
)

// shapeChecker holds a document against a Go type and lists every mismatch in
// the words of the file, where the library would name Go types.
type shapeChecker struct {
	doc      *Document
	seen     map[visit]bool
	problems []error
}

// visit keeps aliases from multiplying the work.
type visit struct {
	node *yaml.Node
	want reflect.Type
}

func (c *shapeChecker) fail(node *yaml.Node, format string, args ...any) {
	c.problems = append(c.problems, fmt.Errorf("%s:%d: %s", c.doc.name, node.Line, fmt.Sprintf(format, args...)))
}

func (c *shapeChecker) check(node *yaml.Node, want reflect.Type, name string) {
	node = resolve(node)
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if isNull(node) || c.seen[visit{node, want}] {
		return
	}
	c.seen[visit{node, want}] = true
	text, isText := reflect.New(want).Interface().(encoding.TextUnmarshaler)
	_, hasShortForm := reflect.New(want).Interface().(yaml.Unmarshaler)
	switch kind := want.Kind(); {
	case isText && node.Kind == yaml.ScalarNode:
		if err := text.UnmarshalText([]byte(node.Value)); err != nil {
			c.fail(node, "%s: %v", name, err)
		}
	case hasShortForm && node.Kind == yaml.ScalarNode, kind == reflect.Interface:
	case isText:
		c.fail(node, "%s must be a single value", name)
	case kind == reflect.Slice:
		c.checkList(node, want.Elem(), name)
	case kind == reflect.Struct || kind == reflect.Map:
		c.checkMapping(node, want, name)
	default:
		c.checkScalar(node, want, name)
	}
}

func (c *shapeChecker) checkList(node *yaml.Node, item reflect.Type, name string) {
	if node.Kind != yaml.SequenceNode {
		c.fail(node, "%s must be a list; put it in [brackets]", name)
		return
	}
	for _, element := range node.Content {
		if isNull(resolve(element)) {
			c.fail(element, "%s has an empty item; fill it in or remove it", name)
		}
		c.check(element, item, "an item of "+name)
	}
}

func (c *shapeChecker) checkMapping(node *yaml.Node, want reflect.Type, name string) {
	if node.Kind != yaml.MappingNode {
		c.fail(node, "%s must be \"key: value\" pairs", name)
		return
	}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			c.checkList(value, want, name)
		case key.Tag == "!!merge":
			c.check(value, want, name)
		case want.Kind() == reflect.Map:
			c.check(key, want.Key(), "a key of "+name)
			c.check(value, want.Elem(), key.Value)
		default:
			c.checkField(key, value, Fields(want))
		}
	}
}

func (c *shapeChecker) checkField(key, value *yaml.Node, fields map[string]reflect.Type) {
	if field, ok := fields[key.Value]; ok {
		c.check(value, field, key.Value)
		return
	}
	c.fail(key, "unknown key %q; %s", key.Value, words.Suggest(key.Value, slices.Sorted(maps.Keys(fields))))
}

func (c *shapeChecker) checkScalar(node *yaml.Node, want reflect.Type, name string) {
	// The library would cut 2.5 down to 2.
	fraction := node.Tag == "!!float" && reflect.Zero(want).CanInt()
	if node.Kind == yaml.ScalarNode && !fraction && node.Decode(reflect.New(want).Interface()) == nil {
		return
	}
	given := fmt.Sprintf("%q", node.Value)
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		given = "quoted text"
	}
	switch want.Kind() {
	case reflect.String:
		c.fail(node, "%s must be text; quote it if it holds \": \" or brackets", name)
	case reflect.Bool:
		c.fail(node, "%s must be true or false, not %s", name, given)
	case reflect.Float64:
		c.fail(node, "%s must be a number, not %s", name, given)
	default:
		c.fail(node, "%s must be a whole number, not %s", name, given)
	}
}

// Fields returns the keys that a struct type accepts, and their types.
func Fields(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		switch key, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case options == "inline":
			maps.Copy(fields, Fields(field.Type))
		case key != "" && key != "-":
			fields[key] = field.Type
		}
	}
	return fields
}
