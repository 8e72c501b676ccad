package diff

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"replaybench/compare"
	"replaybench/internal/text/inert"
	"replaybench/internal/text/words"
)

// A style is the parameter of a terminal's colour escape.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
)

type printer struct {
	strings.Builder
	colour bool
}

// line writes one line, in which nothing from a log can act on the terminal.
func (p *printer) line(s style, format string, args ...any) {
	text := strings.TrimRight(inert.Log(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ")), " ")
	if p.colour && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	p.WriteString(text + "\n")
}

// WriteText writes the turns and then a summary. As in any diff, "-" marks what
// only A has and "+" what only B has.
func (d *Diff) WriteText(w io.Writer, colour bool) error {
	p := &printer{colour: colour}
	p.line(red, "--- A %s", d.A.title())
	p.line(green, "+++ B %s", d.B.title())
	for _, turn := range d.Turns {
		p.line(plain, "")
		if turn.Original == nil {
			p.line(bold, "turn %d (only in B)", turn.Number)
		} else {
			only := map[bool]string{true: " (only in A)"}[turn.Replay == nil]
			p.line(bold, "turn %d%s  %s", turn.Number, only, words.Line(d.original[turn.Number-1].Prompt, 90))
		}
		p.turn(turn)
	}
	p.line(plain, "")
	p.line(bold, "in all")
	p.files(d.Final)
	p.line(plain, "  A: %s", effort(d.Original))
	p.line(plain, "  B: %s", effort(d.Replay))
	for _, note := range d.Notes {
		p.line(faint, "  note: %s", note)
	}
	p.line(plain, "")
	p.conclusion(d.Result)
	_, err := io.WriteString(w, p.String())
	return err
}

func (s *Side) title() string {
	return fmt.Sprintf("%s (%s)", s.Path, strings.TrimSuffix(string(s.Kind)+", "+s.Model, ", "))
}

func (p *printer) turn(turn compare.Turn) {
	for _, step := range turn.Steps {
		p.step(step)
	}
	p.files(turn.Edits)
	for _, text := range append([]string{turn.Unlike}, turn.Findings...) {
		if text != "" {
			p.line(yellow, "  ! B %s", text)
		}
	}
	if len(turn.Forbidden) > 0 {
		p.line(yellow, "  ! B changes %s, which the suite forbids", words.List(turn.Forbidden, 3))
	}
	switch turn.Fit {
	case compare.FitDiverged:
		p.line(yellow, "  ! fit %s: the next prompt names %s, which B lacks", turn.Fit, words.List(turn.Stale, 3))
	case compare.FitDrift:
		p.line(yellow, "  ! fit %s: the files are %d units apart", turn.Fit, turn.DriftUnits)
	}
}

func (p *printer) step(step compare.Step) {
	a, b := step.Original, step.Replay
	sign, colour, call := " ", faint, cmp.Or(a, b)
	var remarks []string
	remark := func(text string, inA, inB bool) {
		switch {
		case inA != inB && a != nil && b != nil:
			remarks = append(remarks, text+map[bool]string{true: " in A", false: " in B"}[inA])
		case inA || inB:
			remarks = append(remarks, text)
		}
	}
	switch {
	case b == nil:
		sign, colour = "-", red
	case a == nil:
		sign, colour = "+", green
	case a.Target != b.Target:
		remarks = append(remarks, "B: "+words.Line(b.Target, 60))
	}
	remark("failed", a != nil && a.Failed, b != nil && b.Failed)
	remark("by a sub-agent", a != nil && a.Delegated, b != nil && b.Delegated)
	remark("in another order", step.Moved, step.Moved)
	text := words.Line(cmp.Or(call.Target, call.Tool), 80)
	if len(remarks) > 0 {
		text += "  (" + strings.Join(remarks, "; ") + ")"
	}
	p.line(colour, "  %s %-8s %s", sign, cmp.Or(string(call.Kind), "other"), text)
}

func (p *printer) files(edits *compare.Edits) {
	if edits == nil {
		return
	}
	for _, file := range edits.Files {
		switch {
		case file.Replay == nil:
			p.line(red, "  - %-8s %s  %s", "file", file.Path, lines(file.Original))
		case file.Original == nil:
			p.line(green, "  + %-8s %s  %s", "file", file.Path, lines(file.Replay))
		case file.Same:
			p.line(plain, "  = %-8s %s  %s", "file", file.Path, lines(file.Original))
		default:
			p.line(yellow, "  ~ %-8s %s  A %s, B %s, %s shared", "file", file.Path, lines(file.Original), lines(file.Replay), words.Count(file.SharedLines, "line"))
		}
	}
}

func lines(l *compare.Lines) string { return fmt.Sprintf("+%d -%d", l.Added, l.Removed) }

func effort(e compare.Effort) string {
	parts := []string{words.Count(e.Calls, "call")}
	for _, part := range []struct {
		known bool
		text  string
	}{
		{e.FailedCalls > 0, fmt.Sprintf("%d failed", e.FailedCalls)},
		{e.Subagents > 0, words.Count(e.Subagents, "sub-agent")},
		{e.Errors > 0, words.Count(e.Errors, "error")},
		{e.Usage.Tokens() > 0, words.Count(int(e.Usage.Tokens()), "token")},
		{e.Usage.CostUSD > 0, fmt.Sprintf("$%.4f", e.Usage.CostUSD)},
		{e.Seconds >= 0.1, fmt.Sprintf("%.1fs", e.Seconds)},
	} {
		if part.known {
			parts = append(parts, part.text)
		}
	}
	return strings.Join(parts, ", ")
}

func (p *printer) conclusion(r *compare.Result) {
	switch final := r.Final; {
	case final == nil:
	case len(final.Files) == 0:
		p.line(bold, "There are no edits to compare.")
	default:
		likeness := map[bool]string{true: "alike", false: "unlike"}[final.Alike]
		p.line(bold, "The edits are %s: B does %d%% of A's work, and %d%% of the changed text is the same.", likeness, int(100*final.Done), int(100*final.Similarity))
	}
	if r.Divergence == "" {
		p.line(bold, "No divergence.")
	} else {
		p.line(bold, "First divergence: %s", r.Divergence)
	}
}
