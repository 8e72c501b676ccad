package tree

import (
	"fmt"
	"strings"
	"unicode"
)

// Harmless spells out the characters that a terminal would obey or hide.
func Harmless(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(escape(r))
		}
	}
	return out.String()
}

func escape(r rune) string {
	switch {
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
