package edits

import (
	"slices"
	"strings"

	"replaybench/fixtures/session"
)

// applyDiff wants each hunk's text exactly, but lets it have moved.
func applyDiff(content string, hunks []session.Hunk) (string, error) {
	lines := slices.Collect(strings.Lines(content))
	var splices []splice
	from, moved := 0, 0
	for _, h := range hunks {
		if usesCRLF(content) && !strings.Contains(h.Old, "\r") {
			h.Old, h.New = toCRLF(h.Old), toCRLF(h.New)
		}
		old := slices.Collect(strings.Lines(h.Old))
		at := nearest(lines, old, from, h.Line-1+moved)
		if at < 0 {
			return "", mismatch("no lines match %s", excerpt(h.Old))
		}
		from, moved = at+len(old), at-(h.Line-1)
		splices = append(splices, splice{at, from, []string{h.New}})
	}
	lines, err := spliced(lines, splices)
	return strings.Join(lines, ""), err
}

// nearest returns the start of old in lines[from:] that is closest to want, or -1.
func nearest(lines, old []string, from, want int) int {
	last := len(lines) - len(old)
	want = max(from, min(want, last))
	for distance := 0; want-distance >= from || want+distance <= last; distance++ {
		for _, at := range [...]int{want - distance, want + distance} {
			if at >= from && at <= last && slices.Equal(lines[at:at+len(old)], old) {
				return at
			}
		}
	}
	return -1
}
