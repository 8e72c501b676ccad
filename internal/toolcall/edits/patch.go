package edits

import (
	"slices"
	"strings"
	"unicode"

	"replaybench/fixtures/session"
)

// applyPatch follows Codex: hunks are found in order and ever more loosely, a
// hunk with no old lines goes at the end, and the file ends in a newline.
func applyPatch(content string, hunks []session.Hunk) (string, error) {
	lines := bareLines(content)
	var splices []splice
	from := 0
	for _, h := range hunks {
		for _, anchor := range h.After {
			at := seek(lines, []string{anchor}, from)
			if at < 0 {
				return "", mismatch("no line matches %s", excerpt(anchor))
			}
			from = at + 1
		}
		old, replacement := bareLines(h.Old), bareLines(h.New)
		if len(old) == 0 {
			splices = append(splices, splice{len(lines), len(lines), replacement})
			continue
		}
		if h.AtEnd {
			from = max(from, len(lines)-len(old))
		}
		at := seek(lines, old, from)
		if at < 0 && len(old) > 1 && old[len(old)-1] == "" {
			old, replacement = withoutLastBlank(old), withoutLastBlank(replacement)
			at = seek(lines, old, from)
		}
		if at < 0 {
			return "", mismatch("no lines match %s", excerpt(h.Old))
		}
		from = at + len(old)
		splices = append(splices, splice{at, from, replacement})
	}
	lines, err := spliced(lines, splices)
	return strings.Join(append(withoutLastBlank(lines), ""), "\n"), err
}

func withoutLastBlank(lines []string) []string {
	if n := len(lines); n > 0 && lines[n-1] == "" {
		return lines[:n-1]
	}
	return lines
}

// spellings are the forms in which lines are compared, strictest first.
var spellings = []func(string) string{
	func(line string) string { return line },
	func(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) },
	strings.TrimSpace,
	func(line string) string { return strings.Map(plainPunctuation, strings.TrimSpace(line)) },
}

// seek returns where want first occurs in lines[from:], or -1.
func seek(lines, want []string, from int) int {
	for _, spell := range spellings {
		spelled := make([]string, len(want))
		for i, line := range want {
			spelled[i] = spell(line)
		}
		same := func(line, wanted string) bool { return spell(line) == wanted }
		for at := from; at+len(want) <= len(lines); at++ {
			if slices.EqualFunc(lines[at:at+len(want)], spelled, same) {
				return at
			}
		}
	}
	return -1
}

func plainPunctuation(r rune) rune {
	switch {
	case r <= unicode.MaxASCII:
	case r >= '\u2010' && r <= '\u2015', r == '\u2212':
		return '-'
	case r >= '\u2018' && r <= '\u201b':
		return '\''
	case r >= '\u201c' && r <= '\u201f':
		return '"'
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}
