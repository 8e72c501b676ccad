package report

import (
	"regexp"
	"strings"

	"replaybench/internal/inert"
	"replaybench/internal/redact"
)

// clean removes what looks like a secret. The environment's own secrets were
// removed when the run was stored, but a model can find others in the files.
func clean(text string) string {
	text = redact.Text(inert.Plain(text))
	if !strings.Contains(text, "…") {
		return text
	}
	return cutWord.ReplaceAllStringFunc(text, func(cut string) string {
		if strings.ContainsAny(cut, "0123456789") {
			return "…"
		}
		return cut
	})
}

// cutWord matches where a command or a reason was shortened within a long word.
// With a digit, that may be the start of a secret, which no rule knows.
var cutWord = regexp.MustCompile(`[\w+/=-]{12,}…`)

func oneLine(text string) string { return inert.Line(clean(text)) }

var ownWord = regexp.MustCompile(`^[a-z]{1,20}$`)

// word returns a field that should hold one of our own words. A run from a fork
// can hold anything there.
func word[T ~string](field T) string {
	if ownWord.MatchString(string(field)) {
		return string(field)
	}
	return "-"
}
