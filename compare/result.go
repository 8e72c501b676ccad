package compare

import (
	"replaybench/fixtures/session"
	"replaybench/internal/text/words"
)

// A Result is the comparison of a replay with its original.
type Result struct {
	// Turns runs from the first replayed turn to the last turn of either side.
	Turns []Turn `json:"turns"`
	// Divergence is the first difference that matters, such as "turn 2: never
	// edits auth/token.go". It is empty, and DivergedAt zero, if there is none.
	Divergence string `json:"divergence"`
	DivergedAt int    `json:"diverged_at,omitempty"`
	// Difference is Divergence without its turn.
	Difference string `json:"difference,omitempty"`
	// Final compares all that each side changed in these turns. It is nil when
	// the files of either side are unknown.
	Final *Edits `json:"final,omitempty"`
	// Original and Replay are the totals of the turns.
	Original Effort `json:"original"`
	Replay   Effort `json:"replay"`
}

// A Turn is the comparison of one turn.
type Turn struct {
	Number int `json:"number"`
	// Original or Replay is nil when that side lacks the turn.
	Original *Effort `json:"original,omitempty"`
	Replay   *Effort `json:"replay,omitempty"`
	// Fit is FitResume, with no drift, where the files are unknown.
	Fit        Fit `json:"fit,omitempty"`
	DriftUnits int `json:"drift_units"`
	// Stale lists what the next recorded prompt names and the replay lacks.
	Stale []string `json:"stale,omitempty"`
	// Graded says that likeness decides the turn: no check covers it, and
	// the recording edited files or the replay destroyed them.
	Graded bool `json:"graded"`
	// Unlike says why the edits are unlike the recording's, or is empty. It
	// fails the turn only if that is Graded and likeness is not advisory.
	Unlike string `json:"unlike,omitempty"`
	// Damage is Unlike if that is for what the replay destroyed. It fails a turn that checks cover too.
	Damage string `json:"damage,omitempty"`
	// Forbidden lists the forbidden paths that the turn changed and left changed.
	Forbidden []string `json:"forbidden,omitempty"`
	// Edits is nil where the files are unknown. The next turn whose files are
	// known then covers this one too.
	Edits *Edits `json:"edits,omitempty"`
	// Steps aligns the tool calls of the two sides.
	Steps []Step `json:"steps,omitempty"`
	// Findings are differences in conduct, such as "never ran the tests". They
	// never fail a turn.
	Findings []string `json:"findings,omitempty"`
}

// Breach says which forbidden paths the turn changed, or is empty.
func (t Turn) Breach() string {
	if len(t.Forbidden) == 0 {
		return ""
	}
	return "changes " + words.List(t.Forbidden, 3) + ", which the suite forbids"
}

// Fit says whether the original could be resumed from the replay's files.
type Fit string

// The fits, in the order that they are tried.
const (
	// FitDiverged means that the next recorded prompt names a file or identifier
	// that the recording made and the replay lacks.
	FitDiverged Fit = "history-diverged"
	// FitDrift means that the files differ by more than the budget.
	FitDrift  Fit = "drift"
	FitResume Fit = "resume"
)

// Edits compares what the two sides changed. Ignored paths and files that were
// only reformatted are left out.
type Edits struct {
	// FromTurn is the first turn that is covered.
	FromTurn int    `json:"from_turn"`
	Files    []File `json:"files,omitempty"`
	// Missed lists the files that only the original changed, and Extra those
	// that only the replay did.
	Missed   []string `json:"missed,omitempty"`
	Extra    []string `json:"extra,omitempty"`
	Original Lines    `json:"original"`
	Replay   Lines    `json:"replay"`
	// SharedLines counts the lines that both add, or both remove.
	SharedLines int `json:"shared_lines"`
	// Similarity is the share of changed text that is the same, from 0 to 1.
	Similarity float64 `json:"similarity"`
	// Done is the share of the recorded work that the replay accounts for, in
	// whatever words, from 0 to 1.
	Done float64 `json:"done"`
	// Alike says that the edits meet the thresholds of likeness, in each turn.
	Alike bool `json:"alike"`
}

// A File is one file that either side changed.
type File struct {
	Path string `json:"path"`
	// Original or Replay is nil when that side left the file alone.
	Original    *Lines `json:"original,omitempty"`
	Replay      *Lines `json:"replay,omitempty"`
	SharedLines int    `json:"shared_lines"`
	// Same says that both sides made the same change, but for layout.
	Same bool `json:"same"`
}

// Lines counts changed lines as "git diff --numstat --minimal" does.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// Effort is what one side spent, its sub-agents included.
type Effort struct {
	Calls       int           `json:"calls"`
	FailedCalls int           `json:"failed_calls"`
	Subagents   int           `json:"subagents"`
	Errors      int           `json:"errors"`
	Usage       session.Usage `json:"usage"`
	// Seconds is zero where the log has no times.
	Seconds float64 `json:"seconds"`
}

// A Step is one row of the aligned calls. A call that the replay lacks has no
// Replay, and one that it added has no Original.
type Step struct {
	Original *Call `json:"original,omitempty"`
	Replay   *Call `json:"replay,omitempty"`
	// Moved says that the replay made the call at another point of the turn.
	Moved bool `json:"moved,omitempty"`
}

// A Call is one thing that a tool call did. A call that does several, such as
// a patch of two files, gives several with the same Seq.
type Call struct {
	// Seq is that of the call in its session.
	Seq  int    `json:"seq"`
	Tool string `json:"tool"`
	// Kind goes by what was done: "cat a.go" in a shell is a read.
	Kind session.Action `json:"kind,omitempty"`
	// Target is the file, the pattern or the command, on one line.
	Target string `json:"target,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	// Delegated says that a sub-agent made the call.
	Delegated bool `json:"delegated,omitempty"`
}
