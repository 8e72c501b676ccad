package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"replaybench/internal/inert"
	"replaybench/runner/record"
)

var marks = map[record.Verdict]string{
	record.Passed: "✅", record.Improved: "✅", record.Regressed: "❌", record.Failed: "❌",
	record.Inconclusive: "⚠️", record.Suspect: "❓", record.Uninformative: "➖",
}

// WriteMarkdown writes the verdict, the cases that did not simply pass, the cost
// and time of each model, and then every case, folded.
func WriteMarkdown(w io.Writer, run *record.Run) error {
	m := markdown{narrator: narrator{run, inert.Code}}
	m.paragraph("### " + marks[run.Verdict] + " " + m.headline())
	for _, model := range run.Models {
		m.paragraph(strings.Join(append([]string{inert.Code(model.Model) + ": " + m.tally(model) + "."}, m.evidence(model)...), " "))
	}
	m.paragraph(m.advice())
	for _, note := range run.Notes {
		m.paragraph("Note: " + inert.Code(note))
	}
	m.notableCases()
	if !run.SelfCheck {
		m.totals()
	}
	m.allCases()
	m.paragraph(m.method())
	for _, gap := range run.Sandbox.Gaps {
		m.paragraph("Sandbox: " + inert.Code(gap))
	}
	_, err := io.WriteString(w, strings.TrimSuffix(m.text.String(), "\n"))
	return err
}

type markdown struct {
	narrator
	text strings.Builder
}

func (m *markdown) paragraph(text string) {
	if text != "" {
		m.text.WriteString(text + "\n\n")
	}
}

// A column is shown only if it has a heading.
type column struct {
	heading string
	numeric bool
}

func (m *markdown) table(columns []column, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	headings, rules := make([]string, len(columns)), make([]string, len(columns))
	for i, c := range columns {
		if headings[i], rules[i] = c.heading, "---"; c.numeric {
			rules[i] = "--:"
		}
	}
	for _, row := range append([][]string{headings, rules}, rows...) {
		for i, cell := range row {
			if columns[i].heading != "" {
				m.text.WriteString("| " + cell + " ")
			}
		}
		m.text.WriteString("|\n")
	}
	m.text.WriteString("\n")
}

// caseColumns are the columns that both tables of cases begin with.
func (m *markdown) caseColumns() []column {
	columns := []column{{"Case", false}, {"", false}, {"Verdict", false}, {"", true}, {"Candidate", true}}
	if len(m.Models) > 1 {
		columns[1].heading = "Model"
	}
	if m.controlled() {
		columns[3].heading = "Baseline"
	}
	return columns
}

func (m *markdown) caseCells(c record.Case) []string {
	return []string{inert.Cell(m.caseName(c)), inert.Cell(c.Model), marks[c.Verdict] + " " + string(c.Verdict), passes(c.Baseline), passes(&c.Candidate)}
}

func (m *markdown) notableCases() {
	var rows [][]string
	for _, c := range m.notable() {
		reason, divergence := explanation(c)
		rows = append(rows, append(m.caseCells(c), inert.Cell(reason), inert.Cell(divergence)))
	}
	m.table(append(m.caseColumns(), column{"What went wrong", false}, column{"First divergence", false}), rows)
}

func (m *markdown) totals() {
	var rows [][]string
	for _, arm := range totals(m.Run) {
		rows = append(rows, []string{
			inert.Cell(arm.Model), string(arm.role), passes(&arm.Arm), tokens(arm.Usage.Tokens()),
			dollars(arm.CostUSD, 1), dollars(arm.CostUSD, arm.Attempts), duration(arm.Seconds, arm.Attempts),
		})
	}
	m.table([]column{{"Model", false}, {"Role", false}, {"Passes", true}, {"Tokens", true}, {"Cost", true}, {"Cost a trial", true}, {"Time a trial", true}}, rows)
}

func (m *markdown) allCases() {
	var rows [][]string
	for _, c := range m.Cases {
		cost, took := perTrial(c)
		rows = append(rows, append(m.caseCells(c), cmp.Or(string(c.GradedBy), "-"), cost, took))
	}
	m.paragraph(fmt.Sprintf("<details><summary>All %d results</summary>", len(rows)))
	m.table(append(m.caseColumns(), column{"Graded by", false}, column{"Cost a trial", true}, column{"Time a trial", true}), rows)
	m.paragraph("</details>")
}
