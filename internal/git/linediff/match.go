package linediff

import (
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// longestSearch bounds a search, whose worst case is quadratic. Only many thousands
// of lines that both texts hold, in another order, come near it.
const longestSearch = 3 * time.Second

// match calls keep, in order, with the numbers of each pair of unchanged lines.
func match(a, b []line, keep func(oldLine, newLine int)) {
	// With a timeout set, go-diff takes shortcuts at once. DiffBisect only stops at its deadline.
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	var diffs []diffmatchpatch.Diff
	if len(a) < 2 || len(b) < 2 {
		diffs = differ.DiffMainRunes(runes(a), runes(b), false)
	} else {
		diffs = differ.DiffBisect(string(runes(a)), string(runes(b)), time.Now().Add(longestSearch))
	}
	for _, d := range diffs {
		n := utf8.RuneCountInString(d.Text)
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			a = a[n:]
		case diffmatchpatch.DiffInsert:
			b = b[n:]
		case diffmatchpatch.DiffEqual:
			for i := range n {
				if a[i].symbol == b[i].symbol {
					keep(a[i].number, b[i].number)
				}
			}
			a, b = a[n:], b[n:]
		}
	}
}

// runes spells lines as the characters that go-diff compares. There are only a
// million of those, so in a longer text two lines may share one.
func runes(lines []line) []rune {
	const first = 0x10000
	spelt := make([]rune, len(lines))
	for i, l := range lines {
		spelt[i] = first + rune(l.symbol%(utf8.MaxRune-first))
	}
	return spelt
}
