package report

import (
	"fmt"
	"strings"

	"replaybench/internal/text/words"
	"replaybench/runner/record"
)

// judging returns the sentences on who judged, at what cost, and how far to trust that.
func (n narrator) judging() (sentences []string) {
	for _, j := range n.Judges {
		sentence := fmt.Sprintf("Judge: %s, asked %s, %s tokens, cost %s.",
			n.quote(j.Model), words.Count(j.Questions, "time"), words.Rounded(j.Usage.Tokens()), dollars(j.CostUSD, 1))
		if j.Compared > 0 {
			sentence += fmt.Sprintf(" It agreed with the checks in %d of %s that both graded.", j.Agreed, words.Count(j.Compared, "trial"))
		}
		if j.ByDefault != "" {
			sentence += fmt.Sprintf(" No judge was named, so the %s judged, and a model can favour its own work; name a strong one from a third family with %s.",
				word(j.ByDefault), n.quote("--judge MODEL"))
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

// shapeOnly says, for a headline, how many cases rest on likeness, if any do.
func (n narrator) shapeOnly() string {
	count := 0
	for _, by := range n.graders() {
		if by == record.ByLikeness {
			count++
		}
	}
	if count == 0 || n.SelfCheck {
		return ""
	}
	return " · " + words.Count(count, "case") + " checked only for shape"
}

// causes returns what went wrong in a case, a line each: every unmet requirement
// with the judge's evidence, or else the reason.
func causes(c record.Case) []string {
	reason, _ := explanation(c)
	if len(c.Unmet) > 0 {
		return unmetLines(c.Unmet)
	} else if reason != "" {
		return []string{reason}
	}
	return nil
}

func unmetLines(unmet []record.Requirement) (lines []string) {
	for _, each := range unmet {
		if lines = append(lines, "not met: "+each.Text); each.Evidence != "" {
			lines = append(lines, "evidence: "+each.Evidence)
		}
	}
	return lines
}

// excuse says which of the recording's tests did not count, if any.
func excuse(tests []string) string {
	if len(tests) == 0 {
		return ""
	}
	return "excused, as asserting only what nobody asked for: " + strings.Join(tests, ", ")
}
