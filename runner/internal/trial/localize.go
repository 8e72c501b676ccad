package trial

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const separators = `/\`

// localizer returns a function that makes paths under dir relative, so that no
// model is sent to the user's own checkout and all trials send the same bytes.
func localizer(dir string) func(string) string {
	dir = strings.TrimRight(dir, separators)
	return func(text string) string {
		var local strings.Builder
		for strings.ContainsAny(dir, separators) {
			before, after, found := strings.Cut(text, dir)
			if !found {
				break
			}
			local.WriteString(before)
			previous, _ := utf8.DecodeLastRuneInString(local.String())
			switch text = after; {
			case inName(previous) || strings.ContainsRune("./~", previous) || startsName(strings.TrimPrefix(after, ".")):
				local.WriteString(dir)
			case strings.IndexAny(after, separators) == 0 && startsName(strings.TrimPrefix(after[1:], ".")):
				text = after[1:]
			default:
				local.WriteString(".")
			}
		}
		return local.String() + text
	}
}

func startsName(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return inName(first)
}

func inName(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-' }
