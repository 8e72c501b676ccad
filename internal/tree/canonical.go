package tree

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A jsonWriter streams JSON that has one spelling for each value. The caller
// gives keys in order. Write errors wait for Flush.
type jsonWriter struct {
	*bufio.Writer
	afterValue bool
}

func (w *jsonWriter) put(text string) { _, _ = w.WriteString(text) }

func (w *jsonWriter) literal(text string) {
	if w.afterValue {
		w.put(",")
	}
	w.put(text)
	w.afterValue = true
}

func (w *jsonWriter) open(bracket rune) {
	w.literal(string(bracket))
	w.afterValue = false
}

func (w *jsonWriter) close(bracket rune) {
	w.put(string(bracket))
	w.afterValue = true
}

func (w *jsonWriter) key(name string) *jsonWriter {
	w.text(name)
	w.put(":")
	w.afterValue = false
	return w
}

func (w *jsonWriter) number(n int64) { w.literal(strconv.FormatInt(n, 10)) }

// optional writes null for an empty string.
func (w *jsonWriter) optional(text string) {
	if text == "" {
		w.literal("null")
	} else {
		w.text(text)
	}
}

// text escapes every control character, not only those that JSON forbids: the
// output may go to a terminal.
func (w *jsonWriter) text(text string) {
	const special, escapes = "\"\\\n\r\t", `\"\\\n\r\t`
	w.literal(`"`)
	done := 0
	for i, r := range text {
		if r >= ' ' && r < unicode.MaxASCII && r != '"' && r != '\\' || r > unicode.MaxASCII && r != utf8.RuneError && !unicode.IsControl(r) {
			continue
		}
		w.put(text[done:i])
		if at := strings.IndexRune(special, r); at >= 0 {
			w.put(escapes[2*at : 2*at+2])
		} else {
			w.put(fmt.Sprintf(`\u%04x`, r))
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		done = i + size
	}
	w.put(text[done:])
	w.put(`"`)
}

// value writes recorded JSON again, with sorted keys.
func (w *jsonWriter) value(v gjson.Result) {
	switch {
	case v.IsObject():
		members := make([][2]gjson.Result, 0, 4)
		for name, member := range v.ForEach {
			members = append(members, [2]gjson.Result{name, member})
		}
		slices.SortStableFunc(members, func(a, b [2]gjson.Result) int { return strings.Compare(a[0].Str, b[0].Str) })
		w.open('{')
		for _, member := range members {
			w.key(member[0].Str).value(member[1])
		}
		w.close('}')
	case v.IsArray():
		writeList(w, v.Array(), w.value)
	case v.Type == gjson.String:
		w.text(v.Str)
	default:
		w.literal(v.Raw)
	}
}

func writeList[T any](w *jsonWriter, items []T, write func(T)) {
	w.open('[')
	for _, item := range items {
		write(item)
	}
	w.close(']')
}
