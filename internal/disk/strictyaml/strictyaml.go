// Package strictyaml reads the YAML files that people write. It refuses what
// it does not understand, and its errors name the file and line.
package strictyaml

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"replaybench/internal/disk"
)

// A Document remembers where each value of a decoded file stood.
type Document struct {
	name string
	// root is the value in the whole document.
	whole, root *yaml.Node
}

// Decode fills the struct that into points to; keys that the file lacks keep
// their values. A "schema" key must equal schema. name is for messages.
func Decode(name string, data []byte, schema string, into any) (*Document, error) {
	doc, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	// A newer format may have keys that we lack, so its version is the news.
	if node, found := doc.find("schema"); found && node.Value != schema {
		return nil, doc.Errorf(At{"schema"}, "schema is %q and this replaybench reads %s; upgrade replaybench, or correct the name", node.Value, schema)
	}
	checker := shapeChecker{doc: doc, seen: map[visit]bool{}}
	checker.check(doc.root, reflect.TypeOf(into), "the file")
	if len(checker.problems) > 0 {
		return nil, errors.Join(checker.problems...)
	}
	if err := doc.root.Decode(into); err != nil {
		return nil, libraryError(name, err)
	}
	return doc, nil
}

func parse(name string, data []byte) (*Document, error) {
	if len(data) > disk.LargestSettings {
		return nil, &disk.TooLargeError{Path: name, Limit: disk.LargestSettings}
	}
	text, err := disk.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var whole *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var node yaml.Node
		switch err := decoder.Decode(&node); {
		case errors.Is(err, io.EOF) && whole == nil:
			return nil, fmt.Errorf("%s:1: the file is empty", name)
		case errors.Is(err, io.EOF):
			return &Document{name: name, whole: whole, root: whole.Content[0]}, nil
		case err != nil:
			return nil, cmp.Or(pasteError(name, text), libraryError(name, err))
		case isNull(node.Content[0]):
		case whole != nil:
			return nil, fmt.Errorf("%s:%d: a second YAML document starts here; give it a file of its own", name, node.Line)
		default:
			whole = &node
		}
	}
}

var pasted = regexp.MustCompile("(?m)^```|\u00a0")

// pasteError names what a web page left in a file that does not parse, if it did.
func pasteError(name string, text []byte) error {
	at := pasted.FindIndex(text)
	if at == nil {
		return nil
	}
	what := "a no-break space; replace it with an ordinary one"
	if text[at[0]] == '`' {
		what = "a Markdown fence; remove the fences"
	}
	return fmt.Errorf("%s:%d: not valid YAML: the line has %s", name, 1+bytes.Count(text[:at[0]], []byte("\n")), what)
}

var libraryMessage = regexp.MustCompile(`(?s)^yaml: (?:unmarshal errors:\s*)?(?:line (\d+): )?(.*)`)

func libraryError(name string, err error) error {
	parts := libraryMessage.FindStringSubmatch(err.Error())
	if parts == nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	line, _ := strconv.Atoi(parts[1])
	message := parts[2]
	switch {
	case strings.Contains(message, "cannot start any token"), strings.Contains(message, "tab character"):
		message += "; indent with spaces, not tabs, and quote text that starts with a symbol"
	case strings.Contains(message, "alphabetic or numeric"), strings.Contains(message, "unknown anchor"):
		message += `; quote a pattern that starts with *, as in "**/*.go"`
	case strings.Contains(message, "escape"), strings.Contains(message, "hexdecimal"):
		message += "; write paths with / or in single quotes"
	}
	return fmt.Errorf("%s:%d: not valid YAML: %s", name, max(line, 1), message)
}

// At is the way to a value: strings for keys and ints for list items.
type At []any

// Position returns "file:line" of a value, or of the nearest one above it.
func (d *Document) Position(at At) string {
	node, _ := d.find(at...)
	return fmt.Sprintf("%s:%d", d.name, node.Line)
}

// Has reports whether the file gives a value.
func (d *Document) Has(at At) bool {
	node, found := d.find(at...)
	return found && !isNull(node)
}

// Comment returns the comment at the end of a value's line, or "".
func (d *Document) Comment(at At) string {
	if node, found := d.find(at...); found {
		return node.LineComment
	}
	return ""
}

// HasComments reports whether the file has any.
func (d *Document) HasComments() bool { return hasComments(d.whole) }

func hasComments(node *yaml.Node) bool {
	return node.HeadComment+node.LineComment+node.FootComment != "" || slices.ContainsFunc(node.Content, hasComments)
}

// Errorf returns an error that begins with the position of a value.
func (d *Document) Errorf(at At, format string, args ...any) error {
	return fmt.Errorf("%s: %w", d.Position(at), fmt.Errorf(format, args...))
}

func (d *Document) find(at ...any) (node *yaml.Node, found bool) {
	node = d.root
	for _, step := range at {
		next := child(resolve(node), step)
		if next == nil {
			return node, false
		}
		node = next
	}
	return node, true
}

func child(node *yaml.Node, step any) *yaml.Node {
	if i, ok := step.(int); ok && node.Kind == yaml.SequenceNode && i < len(node.Content) {
		return node.Content[i]
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value == step {
			return node.Content[i+1]
		}
	}
	return nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Tag == "!!null"
}
