package main

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"replaybench/runner"
	"replaybench/runner/record"
)

// listed returns some values of the JSON that list prints, by their gjson path.
func (p *project) listed(path string, flags ...string) string {
	p.t.Helper()
	return gjson.Get(p.exits(0, append([]string{"list", "--json"}, flags...)...).stdout, path).Raw
}

func TestListClaimsRequirementsOnlyWithTheirJudgesProof(t *testing.T) {
	t.Parallel()
	p := judgedProject(t, minedTests)
	const graders = "cases.0.[graded_by,may_be_graded_by,requirements.state]"
	equal(t, "before the review", p.listed(graders), `[["checks"],["requirements"],"unreviewed"]`)
	equal(t, "the requests", len(p.server.Requests()), 0)
	p.exits(0, "review")
	equal(t, "after it", p.listed(graders), `[["requirements","checks"],[],"held"]`)
	equal(t, "with another judge", p.listed(graders, "--judge", "anthropic/judge-2"), `[["checks"],["requirements"],"unproved"]`)
	equal(t, "with none", p.listed(graders, "--judge", "none"), `[["checks"],["likeness"]]`)
}

func TestListMasksSecrets(t *testing.T) {
	t.Parallel()
	const fromEnvironment, fromDiff = "kq83hd72mxp1vb56", "Zr7wq2Lx9tPm4"
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	p := newProject(t, nil)
	p.env = append(p.env, "DEPLOY_TOKEN="+fromEnvironment)
	p.record("plain", nil, recordedTurn{
		prompt: "Try " + fromEnvironment + " or " + fromDiff + ".",
		writes: map[string]string{"db.conf": "url: postgres://app:" + fromDiff + "@db/app\n"},
	})
	p.record("split", nil, recordedTurn{prompt: "Use " + token[:9] + "\x1b[0m" + token[9:], writes: map[string]string{"a": "a\n"}})
	p.record("cut", nil, recordedTurn{prompt: strings.Repeat("x", 95) + " " + token, writes: map[string]string{"a": "a\n"}})
	p.suite("exclude:\n- cut # needs " + token)
	for _, flags := range [][]string{{"list"}, {"list", "--json"}} {
		out := p.exits(0, flags...).stdout
		contains(t, out, "Try [redacted] or [redacted].", "Use [redacted]", "needs [redacted]")
		lacks(t, out, fromEnvironment, fromDiff, token[:8], token[10:])
	}
}

func TestListFitsTheTerminal(t *testing.T) {
	row := runner.Listed{Name: "名前-fix", Prompt: strings.Repeat("直す ", 50), Model: "claude-opus-4-6", Turns: 2, GradedBy: []record.GradedBy{record.ByChecks}}
	long := row
	long.Name = strings.Repeat("n", 40)
	for width, wantLines := range map[int]int{80: 10, 120: 7} {
		var out strings.Builder
		if err := writeListing(&out, runner.Listing{Cases: []runner.Listed{row, long}}, listStyle{width: width}); err != nil {
			t.Fatal(err)
		}
		columns := map[int]bool{}
		for line := range strings.Lines(out.String()) {
			if ansi.StringWidth(line) > width {
				t.Errorf("wider than %d: %s", width, line)
			}
			if before, _, found := strings.Cut(line, "checks"); found {
				columns[ansi.StringWidth(before)] = true
			}
		}
		contains(t, out.String(), long.Name)
		equal(t, "the places of the last column", len(columns), 1)
		equal(t, "the lines", strings.Count(out.String(), "\n"), wantLines)
	}
}
