package tree

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"replaybench/internal/rawjson"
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
	_ = w.WriteByte(':')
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

// plainASCII holds the bytes that stand for themselves in a string.
var plainASCII = func() (plain [256]bool) {
	for c := ' '; c < unicode.MaxASCII; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

// text escapes every control character, not only those that JSON forbids: the
// output may go to a terminal.
func (w *jsonWriter) text(text string) {
	const special, escapes = "\"\\\n\r\t", `\"\\\n\r\t`
	w.literal(`"`)
	done := 0
	for i, size := 0, 0; i < len(text); i += size {
		if size = 1; plainASCII[text[i]] {
			continue
		}
		var r rune
		if r, size = utf8.DecodeRuneInString(text[i:]); size > 1 && r != utf8.RuneError && !unicode.IsControl(r) {
			continue
		}
		w.put(text[done:i])
		if at := strings.IndexRune(special, r); at >= 0 {
			w.put(escapes[2*at : 2*at+2])
		} else {
			w.put(fmt.Sprintf(`\u%04x`, r))
		}
		done = i + size
	}
	w.put(text[done:])
	w.put(`"`)
}

// value writes recorded JSON again, with sorted keys.
func (w *jsonWriter) value(raw string) {
	switch raw[0] {
	case '{':
		members := make([][2]string, 0, 8)
		for name, member := range rawjson.Members(raw) {
			members = append(members, [2]string{name, member})
		}
		slices.SortStableFunc(members, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
		w.open('{')
		for _, member := range members {
			w.key(member[0]).value(member[1])
		}
		w.close('}')
	case '[':
		writeList(w, slices.Collect(rawjson.Items(raw)), w.value)
	default:
		if raw[0] != '"' || isCanonical(raw) {
			w.literal(raw)
		} else {
			w.text(rawjson.Value(raw).Str)
		}
	}
}

// isCanonical reports that text would spell a JSON string as it is spelled now.
// It may miss some that are.
func isCanonical(raw string) bool {
	for i := 0; i < len(raw); i++ {
		if raw[i] == '\\' {
			if i++; strings.IndexByte(`"\nrt`, raw[i]) < 0 {
				return false
			}
		} else if raw[i] >= unicode.MaxASCII {
			return false
		}
	}
	return true
}

func writeList[T any](w *jsonWriter, items []T, write func(T)) {
	w.open('[')
	for _, item := range items {
		write(item)
	}
	w.close(']')
}
