package report

import (
	"regexp"

	"replaybench/internal/inert"
	"replaybench/internal/redact"
)

// clean removes what looks like a secret. The environment's own secrets were
// removed when the run was stored, but a model can find others in the files.
func clean(text string) string { return redact.Text(inert.Plain(text)) }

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
