package linediff

import (
	"slices"
	"sort"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// exactLines caps one search, whose worst case is quadratic. It also keeps
	// every symbol below the surrogates, which go-diff cannot carry as runes.
	exactLines = 40_000
	// pieceLines is the size of the searches that larger inputs are cut into.
	pieceLines = 1_000
)

// match calls keep, in order, with the numbers of each pair of unchanged lines.
func match(a, b []line, keep func(oldLine, newLine int)) {
	if repetitive(a, b) {
		matchRepeats(a, b, keep)
		return
	}
	if len(a)+len(b) <= exactLines {
		matchExactly(a, b, keep)
		return
	}
	i, j := 0, 0
	for _, at := range anchors(a, b) {
		matchInPieces(a[i:at.a], b[j:at.b], keep)
		keep(a[at.a].number, b[at.b].number)
		i, j = at.a+1, at.b+1
	}
	matchInPieces(a[i:], b[j:], keep)
}

func matchInPieces(a, b []line, keep func(int, int)) {
	for len(a) > 0 && len(b) > 0 && a[0].symbol == b[0].symbol {
		keep(a[0].number, b[0].number)
		a, b = a[1:], b[1:]
	}
	pieces := (len(a)+len(b))/pieceLines + 1
	piece := func(lines []line, n int) []line {
		return lines[len(lines)*n/pieces : len(lines)*(n+1)/pieces]
	}
	for n := range pieces {
		matchExactly(piece(a, n), piece(b, n), keep)
	}
}

func matchExactly(a, b []line, keep func(int, int)) {
	if len(a) == 0 || len(b) == 0 {
		return
	}
	runeOf := map[int]rune{}
	runes := func(lines []line) []rune {
		out := make([]rune, len(lines))
		for i, l := range lines {
			if runeOf[l.symbol] == 0 {
				runeOf[l.symbol] = rune(len(runeOf) + 1)
			}
			out[i] = runeOf[l.symbol]
		}
		return out
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	for _, d := range differ.DiffMainRunes(runes(a), runes(b), false) {
		n := utf8.RuneCountInString(d.Text)
		switch d.Type {
		case diffmatchpatch.DiffDelete:
			a = a[n:]
		case diffmatchpatch.DiffInsert:
			b = b[n:]
		case diffmatchpatch.DiffEqual:
			for i := range n {
				keep(a[i].number, b[i].number)
			}
			a, b = a[n:], b[n:]
		}
	}
}

// An anchor is the position on each side of a line that both hold exactly once.
type anchor struct{ a, b int }

// anchors returns the longest run of anchors that rises on both sides.
func anchors(a, b []line) []anchor {
	type sighting struct{ inA, inB, at int }
	symbols := 0
	for _, l := range a {
		symbols = max(symbols, l.symbol+1)
	}
	seen := make([]sighting, symbols)
	for _, l := range a {
		seen[l.symbol].inA++
	}
	for j, l := range b {
		seen[l.symbol].inB++
		seen[l.symbol].at = j
	}

	type link struct {
		anchor
		previous *link
	}
	var ends []*link // ends[n] closes the best run of n+1 anchors so far
	for i, l := range a {
		s := seen[l.symbol]
		if s.inA != 1 || s.inB != 1 {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return ends[n].b > s.at })
		next := &link{anchor: anchor{i, s.at}}
		if n > 0 {
			next.previous = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = next
	}
	if len(ends) == 0 {
		return nil
	}
	run := make([]anchor, 0, len(ends))
	for l := ends[len(ends)-1]; l != nil; l = l.previous {
		run = append(run, l.anchor)
	}
	slices.Reverse(run)
	return run
}
