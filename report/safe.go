package report

import (
	"regexp"

	"replaybench/internal/redact"
	"replaybench/internal/text/inert"
)

// clean makes text inert and masks its secrets. A run is masked as it is stored,
// but one from an earlier release or from a fork may not have been.
func clean(text string) string { return new(redact.Secrets).Shortened(inert.Plain(text)) }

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
