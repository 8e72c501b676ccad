package linediff

import (
	"math/bits"
	"slices"
)

// A rewrite leaves little in common but braces and blank lines: long runs of a
// few symbols, on which go-diff's search is at its slowest.
const (
	// leastCells is the size of table below which any search is quick.
	leastCells = 1 << 20
	// mostCells bounds the table, at one bit a cell.
	mostCells = 1 << 28
	// leastRepeats is how often the average line must occur.
	leastRepeats = 8
)

// repetitive reports whether matchRepeats is the better search.
func repetitive(a, b []line) bool {
	if cells := int64(len(a)) * int64(len(b)); cells < leastCells || cells > mostCells {
		return false
	}
	symbols := map[int]bool{}
	for _, l := range a {
		symbols[l.symbol] = true
	}
	return len(symbols)*leastRepeats <= len(a)
}

// matchRepeats finds a longest common subsequence, 64 cells at a time. Bit i of
// row j is clear where a[i] lengthens the subsequence that a shares with b[:j].
func matchRepeats(a, b []line, keep func(int, int)) {
	width := (len(a) + 63) / 64
	places := map[int][]uint64{}
	for i, l := range a {
		if places[l.symbol] == nil {
			places[l.symbol] = make([]uint64, width)
		}
		places[l.symbol][i/64] |= 1 << (i % 64)
	}
	table := make([]uint64, width*(len(b)+1))
	for w := range width {
		table[w] = ^uint64(0)
	}
	for j, l := range b {
		above, row := table[j*width:][:width], table[(j+1)*width:][:width]
		copy(row, above)
		var sum, carry uint64
		for w, same := range places[l.symbol] {
			sum, carry = bits.Add64(above[w], above[w]&same, carry)
			row[w] = sum | above[w]&^same
		}
	}
	lengthens := func(i, j int) bool { return table[j*width+i/64]>>(i%64)&1 == 0 }
	var pairs [][2]int
	for i, j := len(a)-1, len(b); i >= 0 && j > 0; {
		switch {
		case !lengthens(i, j):
			i--
		case lengthens(i, j-1):
			j--
		default:
			pairs = append(pairs, [2]int{a[i].number, b[j-1].number})
			i, j = i-1, j-1
		}
	}
	for _, pair := range slices.Backward(pairs) {
		keep(pair[0], pair[1])
	}
}
