package tree

import (
	"strings"
	"unicode/utf16"

	"replaybench/fixtures/session"
)

// A Checkpoint is an event that is worth forking at. The kinds and labels are
// KHAELOR's.
type Checkpoint struct {
	Seq   int    `json:"seq"`
	Kind  string `json:"kind"`
	Label string `json:"label"`
}

// Checkpoints lists a session's prompts, approved designs and compactions.
func Checkpoints(s *session.Session) []Checkpoint {
	checkpoints := []Checkpoint{}
	for i := range s.Events {
		switch e := &s.Events[i]; e.Kind {
		case session.KindPrompt:
			checkpoints = append(checkpoints, Checkpoint{e.Seq, "user-turn", "❯ " + opening(asTyped(e))})
		case session.KindApproval:
			checkpoints = append(checkpoints, Checkpoint{e.Seq, "design-approved", "✓ design approved"})
		case session.KindCompaction:
			checkpoints = append(checkpoints, Checkpoint{e.Seq, "compaction", "⊟ context checkpoint"})
		}
	}
	return checkpoints
}

// opening returns the whole characters in a prompt's first 48 UTF-16 units.
func opening(prompt string) string {
	prompt = strings.Join(strings.Fields(prompt), " ")
	units := 0
	for i, r := range prompt {
		if units += utf16.RuneLen(r); units > 48 {
			return prompt[:i]
		}
	}
	return prompt
}
