package judge

import (
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/runner/record"
)

func TestAReplysLastObjectIsRead(t *testing.T) {
	const met, unmet = `{"requirements": [{"id": 1, "verdict": "met"}]}`, `{"requirements": [{"id": 1, "verdict": "unmet", "evidence": "f() { return }"}]}`
	for reply, want := range map[string]record.Finding{
		unmet:                                  record.Unmet,
		"So:\n```json\n" + unmet + "\n```\r\n": record.Unmet,
		"It says " + met + ", but\n" + unmet:   record.Unmet,
		strings.Repeat("{", 300_000) + unmet:   record.Unmet,
		`{"requirements": [{"id": "1", "verdict": " Met"}, {"id": 9, "verdict": "unmet"}], "other_fault": "None found.", "unasked_tests": null}`: record.Met,

		"":                            "",
		met + " is what it claims.":   "",
		met + unmet[:len(unmet)-1]:    "",
		met + ` {"note": "no list"}`:  "",
		`{"requirements": "all met"}`: "",
		`{"requirements": [{"id": 1, "verdict": "met"}, {"id": 1, "verdict": "unmet"}]}`: "",
	} {
		found, err := readJudgement(reply, []fixtures.Requirement{{ID: 1}})
		if want == "" && err == nil || want != "" && (err != nil || found.Requirements[0].Verdict != want || found.OtherFault != "") {
			t.Errorf("%.200q: got %+v, %v", reply, found, err)
		}
	}
}
