package tree

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Harmless spells out the characters that a terminal would obey or hide.
func Harmless(text string) string {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); {
		if c := text[at]; c >= ' ' && c < unicode.MaxASCII {
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		// Most lines hold no other signs than those that draw the tree.
		if drawn := '─' <= r && r <= '╿'; !drawn && (size == 1 || !unicode.IsPrint(r)) {
			out.WriteString(text[done:at])
			out.WriteString(escape(r))
			done = at + size
		}
		at += size
	}
	if done == 0 {
		return text
	}
	out.WriteString(text[done:])
	return out.String()
}

func escape(r rune) string {
	switch {
	case r == utf8.RuneError:
		return string(r)
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case r <= 0xff:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// quote and then Harmless spell a string as Python does, as replay/v0 asks.
func quote(text string) string {
	text = strings.ReplaceAll(text, `\`, `\\`)
	if strings.Contains(text, `'`) && !strings.Contains(text, `"`) {
		return `"` + text + `"`
	}
	return `'` + strings.ReplaceAll(text, `'`, `\'`) + `'`
}

// shorten cuts text after limit characters.
func shorten(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
