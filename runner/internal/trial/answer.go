package trial

import (
	"bytes"
	"strings"

	"replaybench/fixtures"
)

// An answer is the diffs of the recorded turns that a model is to redo.
type answer []fixtures.Turn

// shortestTell is the shortest line that gives anything away.
const shortestTell = 6

// without returns a text less the lines that the recording added. A user who ran
// "git diff" between turns, say, has the recorded work in that output.
func (a answer) without(text string) string {
	added := map[string]bool{}
	for _, turn := range a {
		for line := range bytes.Lines(turn.After.Diff) {
			if content := bytes.TrimSpace(line[1:]); line[0] == '+' && len(content) >= shortestTell {
				added[string(content)] = true
			}
		}
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if showsOne(line, added) {
			line = "[left out]\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

// showsOne reports whether a line is one of lines, bare or behind what diff, grep
// and cat -n put there.
func showsOne(line string, lines map[string]bool) bool {
	for range 3 {
		if line = strings.TrimSpace(line); lines[line] || lines[strings.TrimSpace(strings.TrimLeft(line, "+>"))] {
			return true
		}
		line = line[strings.IndexAny(line, ":\t")+1:]
	}
	return false
}
