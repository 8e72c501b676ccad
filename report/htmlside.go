package report

import (
	"cmp"
	"slices"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/text/words"
)

// The bounds of one side of a turn.
const (
	longestMessage    = 4 << 10
	longestCallOutput = 600
	mostCalls         = 200
)

// A pageSide is what the original or the replay did in one turn.
type pageSide struct {
	Prompt string     `json:"prompt,omitempty"`
	Reply  string     `json:"reply,omitempty"`
	Calls  []pageCall `json:"calls,omitempty"`
	// More counts the calls that are left out.
	More int `json:"more,omitempty"`
	// Rows aligns the replay with the original, one character a row: "=" takes a
	// call from each, "~" does so for a moved call, "-" takes the original's
	// alone and "+" the replay's.
	Rows    string   `json:"rows,omitempty"`
	Remarks []string `json:"remarks,omitempty"`
}

type pageCall struct {
	Kind      string `json:"kind"`
	Target    string `json:"target,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
	Delegated bool   `json:"delegated,omitempty"`
	Output    string `json:"output,omitempty"`
}

// sides offers both sides of each compared turn, those of the first divergence
// first. It adds the turns that the replay never reached to the trial.
func sides(result *compare.Result, original, replay []fixtures.Turn, shown *pageTrial) (offers []offer) {
	find := func(number int) int {
		return slices.IndexFunc(shown.Turns, func(t pageTurn) bool { return t.Number == number })
	}
	for _, turn := range result.Turns {
		if find(turn.Number) < 0 {
			shown.Turns = append(shown.Turns, pageTurn{Number: turn.Number})
		}
	}
	for _, turn := range result.Turns {
		into, isThis := &shown.Turns[find(turn.Number)], func(t fixtures.Turn) bool { return t.Number == turn.Number }
		var both []offer
		if at := slices.IndexFunc(original, isThis); at >= 0 {
			both = append(both, offer{newPart(originalSide(original[at], turn)), &into.Original})
		}
		if at := slices.IndexFunc(replay, isThis); at >= 0 {
			both = append(both, offer{newPart(replaySide(replay[at], turn)), &into.Replay})
		}
		if turn.Number == shown.DivergedAt {
			offers = append(both, offers...)
		} else {
			offers = append(offers, both...)
		}
	}
	return offers
}

func originalSide(turn fixtures.Turn, compared compare.Turn) pageSide {
	side := pageSide{Prompt: opening(turn.Prompt, longestMessage), Reply: opening(turn.Reply, longestMessage)}
	for _, step := range compared.Steps {
		side.addCall(step.Original, turn)
	}
	return side
}

func replaySide(turn fixtures.Turn, compared compare.Turn) pageSide {
	side := pageSide{Reply: opening(turn.Reply, longestMessage)}
	var rows []byte
	for _, step := range compared.Steps {
		side.addCall(step.Replay, turn)
		rows = append(rows, rowMark(step))
	}
	side.Rows = string(rows[:min(len(rows), 2*mostCalls)])
	remarks := slices.Concat([]string{compared.Unlike}, compared.Findings, []string{compared.Breach()})
	if len(compared.Stale) > 0 {
		remarks = append(remarks, "lacks "+words.List(compared.Stale, 3)+", which the next prompt names")
	}
	for _, remark := range remarks {
		if remark != "" {
			side.Remarks = append(side.Remarks, pageLine(remark))
		}
	}
	return side
}

func rowMark(step compare.Step) byte {
	switch {
	case step.Replay == nil:
		return '-'
	case step.Original == nil:
		return '+'
	case step.Moved:
		return '~'
	default:
		return '='
	}
}

// addCall adds a call, if there is one. Only commands and failures keep their
// output: that of the others is files, which the diffs show better.
func (s *pageSide) addCall(call *compare.Call, turn fixtures.Turn) {
	if call == nil {
		return
	}
	if len(s.Calls) == mostCalls {
		s.More++
		return
	}
	shown := pageCall{Kind: pageLine(cmp.Or(string(call.Kind), call.Tool)), Target: pageLine(call.Target), Failed: call.Failed, Delegated: call.Delegated}
	if !call.Delegated && (call.Failed || call.Kind == session.ActionRun) {
		if at := slices.IndexFunc(turn.Calls, func(c session.Call) bool { return c.Seq == call.Seq }); at >= 0 {
			shown.Output = opening(turn.Calls[at].Output, longestCallOutput)
		}
	}
	s.Calls = append(s.Calls, shown)
}
