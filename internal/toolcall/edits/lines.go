package edits

import (
	"cmp"
	"slices"
	"strings"
)

// A splice swaps the lines from start up to end for others.
type splice struct {
	start, end int
	lines      []string
}

// spliced applies splices that were all found in the same lines.
func spliced(lines []string, splices []splice) ([]string, error) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	var out []string
	next := 0
	for _, s := range splices {
		if s.start < next {
			return nil, mismatch("two changes overlap at line %d", s.start+1)
		}
		out = append(append(out, lines[next:s.start]...), s.lines...)
		next = s.end
	}
	return append(out, lines[next:]...), nil
}

// bareLines splits text at newlines. A final newline adds no line.
func bareLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
