package sparse

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// HasWord reports whether the known text of any file holds word.
func (t *Tree) HasWord(word string) bool {
	for path := range t.start {
		if t.File(path).HasWord(word) {
			return true
		}
	}
	return false
}

// HasWord reports whether the known text holds word, and not just within a
// longer one.
func (f *File) HasWord(word string) bool {
	if f == nil || word == "" {
		return false
	}
	for _, part := range f.Parts {
		for at := 0; ; {
			skip := strings.Index(part[at:], word)
			if skip < 0 {
				break
			}
			before, _ := utf8.DecodeLastRuneInString(part[:at+skip])
			at += skip + len(word)
			if after, _ := utf8.DecodeRuneInString(part[at:]); !inWord(before) && !inWord(after) {
				return true
			}
		}
	}
	return false
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
