// Package linediff compares texts line by line.
//
// The result is minimal, unless the search runs into its time limit. It is then
// still correct, but marks more lines than it had to.
package linediff

import (
	"slices"
	"strings"
)

// An Edit replaces the lines [OldStart, OldEnd) of the old text with the lines
// [NewStart, NewEnd) of the new one. Lines count from 0, and one of the two
// ranges may be empty.
type Edit struct {
	OldStart, OldEnd int
	NewStart, NewEnd int
}

// Split cuts text into lines, each with its newline if it has one.
func Split(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// Diff returns the edits that turn before into after, in order and with at
// least one unchanged line between neighbours.
func Diff(before, after []string) []Edit {
	head := 0
	for head < len(before) && head < len(after) && before[head] == after[head] {
		head++
	}
	oldEnd, newEnd := len(before), len(after)
	for oldEnd > head && newEnd > head && before[oldEnd-1] == after[newEnd-1] {
		oldEnd, newEnd = oldEnd-1, newEnd-1
	}

	var edits []Edit
	oldNext, newNext := head, head
	keep := func(oldLine, newLine int) {
		if oldLine > oldNext || newLine > newNext {
			edits = append(edits, Edit{oldNext, oldLine, newNext, newLine})
		}
		oldNext, newNext = oldLine+1, newLine+1
	}
	a, b := shared(before[head:oldEnd], after[head:newEnd], head)
	match(a, b, keep)
	keep(oldEnd, newEnd)
	return edits
}

// A line is one that both sides hold. Equal lines have the same symbol.
type line struct{ symbol, number int }

// shared drops the lines found on one side only. They cannot match, so the diff
// stays minimal, and a rewrite leaves little to search.
func shared(before, after []string, firstNumber int) (a, b []line) {
	symbols := make(map[string]int, len(before))
	a = make([]line, len(before))
	for i, text := range before {
		symbol, known := symbols[text]
		if !known {
			symbol = len(symbols)
			symbols[text] = symbol
		}
		a[i] = line{symbol, firstNumber + i}
	}
	inAfter := make([]bool, len(symbols))
	for i, text := range after {
		if symbol, known := symbols[text]; known {
			inAfter[symbol] = true
			b = append(b, line{symbol, firstNumber + i})
		}
	}
	return slices.DeleteFunc(a, func(l line) bool { return !inAfter[l.symbol] }), b
}
