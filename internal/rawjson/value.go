package rawjson

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Value is gjson.Parse for a raw value, or for nothing.
func Value(raw string) gjson.Result {
	switch byteAt(raw, 0) {
	case '"':
		return gjson.Result{Type: gjson.String, Raw: raw, Str: unescape(raw[1 : len(raw)-1])}
	case '{', '[':
		return gjson.Result{Type: gjson.JSON, Raw: raw}
	}
	return gjson.Parse(raw)
}

var escaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func unescape(text string) string {
	at := strings.IndexByte(text, '\\')
	if at < 0 {
		return text
	}
	var plain strings.Builder
	plain.Grow(len(text))
	for ; at >= 0; at = strings.IndexByte(text, '\\') {
		plain.WriteString(text[:at])
		end := at
		// A character may take two of these.
		for strings.HasPrefix(text[end:], `\u`) {
			end += len(`\u0000`)
		}
		if end > at {
			plain.WriteString(gjson.Parse(`"` + text[at:end] + `"`).Str)
		} else {
			plain.WriteByte(escaped[text[at+1]])
			end += 2
		}
		text = text[end:]
	}
	plain.WriteString(text)
	return plain.String()
}
