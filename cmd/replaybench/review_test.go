package main

import (
	"path/filepath"
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/internal/disk"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

const requirementsFile = "fixtures/delay/requirements.yaml"

// reviewAs has the reviewer give this reply.
func (p *project) reviewAs(reply string) {
	p.serveJudge(func(q question) *scripted.Reply {
		if q.reviews() {
			return &scripted.Reply{Text: reply}
		}
		return nil
	})
}

func (p *project) replaceIn(file, old, replacement string) {
	p.t.Helper()
	contains(p.t, p.read(file), old)
	p.write(map[string]string{file: strings.Replace(p.read(file), old, replacement, 1)})
}

func TestAReviewIsPaidForOnceForEachCaseAndJudge(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	contains(t, p.exits(0, "validate").stdout, "requirements  not reviewed yet", "replaybench review")
	out := p.exits(0, "review")
	contains(t, out.stdout, "written  the proof held for 2 requirements", "3 questions, 3120 tokens, cost unknown")
	contains(t, out.stderr, "[1/1] reviewed core/delay")
	contains(t, p.read(requirementsFile), "schema: replaybench/requirements/v1", "fair: true", "written_by: anthropic/judge", "quote: cap it at 30s")
	p.paidFor(1, 2, 0, 0)
	questions, _ := p.asked()
	contains(t, questions[0].Prompt, "+doubles capped too-slow RECORDED-CODE")
	contains(t, questions[0].tree, "./delay:constant")

	p.serveJudge(nil)
	contains(t, p.exits(0, "review").stdout, "no model was called")
	contains(t, p.exits(0, "validate").stdout, "the proof held for 2 requirements (judge: anthropic/judge)")
	p.once(0, "right")
	p.paidFor(0, 0, 1, 1)

	// Another judge proves the same requirements, and later runs remember that.
	p.serveJudge(nil)
	contains(t, p.exits(0, "validate", "--judge", "anthropic/judge-2").stdout, "not proved yet")
	for range 2 {
		p.run(0, "--model", "anthropic/right", "--trials", "1", "--judge", "anthropic/judge-2")
	}
	p.paidFor(0, 2, 2, 2)
	lacks(t, testenv.Git(t, p.dir, "status", "--porcelain"), ".replaybench")
}

func TestAChangedCaseIsReviewedAgainButAPersonsEditsStay(t *testing.T) {
	t.Parallel()
	for file, old := range map[string]string{"fixtures/delay/session.jsonl": "Make the delay double,", "fixtures/delay/final.diff": "RECORDED-CODE"} {
		p := judgedProject(t)
		p.exits(0, "review")
		p.replaceIn(file, old, old+" too")
		contains(t, p.exits(0, "validate").stdout, "has changed since its review")
		p.serveJudge(nil)
		p.once(0, "right")
		contains(t, p.exits(0, "review").stdout, "written")
		p.paidFor(2, 4, 1, 1)

		p.replaceIn(requirementsFile, "delay says capped.", "delay says too-slow.")
		p.replaceIn(file, old, old+" much")
		edited := p.read(requirementsFile)
		p.env = append(p.env, "REPLAYBENCH_AGAIN=true")
		contains(t, p.exits(0, "review").stderr, "have been edited, and so are kept")
		equal(t, "the edited file", p.read(requirementsFile), edited)
		ended(t, p.once(1, "own-words").Trials[0], record.Fail, "delay says too-slow.")
		p.exits(0, "review", "--again")
		contains(t, p.read(requirementsFile), "delay says capped.")
	}
}

func TestAnUnfinishedReviewGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	p.serveJudge(func(q question) *scripted.Reply {
		if !q.reviews() {
			return &scripted.Outage
		}
		return nil
	})
	contains(t, p.exits(3, "review").stdout, "written  unfinished", "1 case unfinished")
	// A case that cannot be graded is not replayed.
	ended(t, p.once(3, "right").Trials[0], record.Error, "gave no usable answer")
	_, replays := p.asked()
	equal(t, "the replays", replays, 0)
	p.serveJudge(nil)
	p.exits(0, "review")
	p.paidFor(0, 2, 0, 0)
}

func TestARequirementNeedsARealQuoteAndTheRecordingToMeetIt(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	p.reviewAs(strings.Replace(delayReview, "[", `[{"turn": 1, "text": "delay says jitter.", "quote": "add some jitter"},
		{"turn": 1, "text": "delay says RECORDED.", "quote": "RECORDED-REPLY"}, {"turn": 7, "text": "delay says seconds.", "quote": "CAP  it at `+"`30s`"+`"},`, 1))
	contains(t, p.exits(0, "review").stdout, "held for 2 requirements", "dropped: delay says seconds.")
	lacks(t, p.read(requirementsFile), "jitter", "RECORDED", "seconds")
	questions, _ := p.asked()
	contains(t, questions[1].Prompt, "is not in the conversation")
	p.serveJudge(nil)
	p.once(0, "right")
	p.paidFor(0, 0, 1, 1)

	removeAll(t, filepath.Join(p.dir, requirementsFile))
	p.reviewAs(strings.NewReplacer("Make the delay", "Let the delay", "cap it", "stop").Replace(delayReview))
	contains(t, p.exits(3, "review").stdout, "is not in the conversation")
	equal(t, "whether a file was written", disk.Exists(p.dir, requirementsFile), false)
}

func TestAJudgeThatCannotTellGradesNothing(t *testing.T) {
	t.Parallel()
	for reason, answer := range map[string]func(question) string{
		"no requirement unmet in the starting files": func(q question) string { return q.passAll().Text },
		"meets no requirement": func(q question) string {
			return q.verdicts(func(string, string) record.Finding { return record.Unmet })
		},
		"would fail any trial": func(q question) string { q.tree += "BUG"; return q.honestly() },
	} {
		t.Run(reason, func(t *testing.T) {
			t.Parallel()
			bend := func(q question) *scripted.Reply {
				if q.reviews() {
					return nil
				}
				return &scripted.Reply{Text: answer(q)}
			}
			p := judgedProject(t)
			p.serveJudge(bend)
			run := p.once(3, "no-cap")
			equal(t, "the trials", len(run.Trials), 0)
			contains(t, run.LeftOut[0].Reason, reason)
			p.exits(0, "review")
			contains(t, p.exits(1, "validate").stdout, "invalid", reason)

			p = judgedProject(t, minedTests)
			p.serveJudge(bend)
			run = p.once(1, "own-words")
			equal(t, "the grader", run.Cases[0].GradedBy, record.ByChecks)
			contains(t, run.Notes[0], "only its checks grade delay", reason)
		})
	}
}

func TestABugInTheRecordingCostsNoCase(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	p.replaceIn("fixtures/delay/final.diff", "RECORDED-CODE", "RECORDED-CODE BUG")
	contains(t, p.exits(0, "review").stdout, "the proof held", "the recording has a fault: delay:1 has a BUG")
	run := p.once(1, "right", "careless")
	ended(t, trialOf(run, "right"), record.Pass, "")
	ended(t, trialOf(run, "careless"), record.Fail, "has a BUG")
}

func TestADroppedRequirementIsNamed(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	p.write(map[string]string{requirementsFile: "requirements: [delay says doubles., delay says jitter.]\n"})
	contains(t, p.exits(0, "run", "--model", "anthropic/right").stdout, "a requirement of delay grades nothing", "delay says jitter.")
}

func TestReviewKeepsCommentsAndEditsMadeWhileItRuns(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	p.serveJudge(func(q question) *scripted.Reply {
		if q.reviews() {
			return &scripted.Reply{Text: strings.Replace(delayReview, "[", `[{"text": "delay says jitter.", "quote": "delay"},`, 1)}
		}
		p.write(map[string]string{requirementsFile: "# Checked by us.\n" + p.read(requirementsFile)})
		return nil
	})
	p.exits(0, "review")
	p.replaceIn("fixtures/delay/final.diff", "RECORDED-CODE", "RECORDED-CODE too")
	contains(t, p.exits(3, "review").stdout, "has comments that a new one would lose")
	contains(t, p.read(requirementsFile), "# Checked by us.")
}

func TestACaseThatCannotBeReviewedStopsNoOther(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	p.record("a-bad-one", nil, recordedTurn{prompt: "Something else.", writes: map[string]string{"delay": "other\n"}})
	// The second suite shares the reviews of the first.
	p.write(map[string]string{"suites/more.yaml": "fixtures: [../fixtures/delay]\njudge: anthropic/judge\n"})
	run := p.run(3, "--model", "anthropic/right", "--trials", "9", "--jobs", "2")
	equal(t, "the passes", run.Models[0].Candidate.Passes, 18)
	p.paidFor(4, 2, 2, 18)
}

func TestAnUnfairCaseIsLeftOutAndNamed(t *testing.T) {
	t.Parallel()
	const why = "The cap was agreed in a call."
	p := judgedProject(t)
	p.reviewAs(`{"fair": false, "reason": "` + why + `", "requirements": []}`)
	out := p.exits(3, "run", "--out", "out", "--model", "anthropic/right")
	p.paidFor(1, 0, 0, 0)
	p.exits(3, "report", "out", "--out", "merged")
	for _, text := range []string{
		out.stdout, p.read("out/report.md"), p.read("out/junit.xml"), p.read("out/report.html"), p.read("out/run.json"), p.read("merged/report.md"),
		p.exits(0, "review").stdout, p.exits(0, "validate").stdout,
	} {
		contains(t, text, "delay", "unfair: "+why)
	}
	p.serveJudge(nil)
	p.run(3, "--model", "anthropic/right", "--judge", "none")
	p.paidFor(0, 0, 0, 0)
}

func TestRequirementsWrittenByHand(t *testing.T) {
	t.Parallel()
	p := judgedProject(t, fixtures.Check{Run: "true"})
	p.write(map[string]string{requirementsFile: "\ufeff# Ours.\r\nrequirements:\r\n  - delay says doubles.\r\n  - text: >\r\n      delay says\r\n      capped.\r\n    quote: Cap it at 30s\r\n"})
	written := p.read(requirementsFile)
	contains(t, p.exits(0, "review").stdout, "kept  the proof held for 2 requirements")
	equal(t, "the file", p.read(requirementsFile), written)
	ended(t, p.once(1, "no-cap").Trials[0], record.Fail, "not met: delay says capped.")

	p.serveJudge(nil)
	for content, message := range map[string]string{
		"requirements:\n  - text: A.\n    quote: never said\n":          ":3: the quote of requirement 1 is not in what a candidate is sent",
		"requirements:\n  - text: A.\n    turn: 2\n":                    ":3: turn 2 is not replayed",
		"requirements:\n  - {id: 1, text: A.}\n  - {id: 1, text: B.}\n": ":3: the id 1 is taken",
		"requirements:\n  - turn: 1\n":                                  ":2: requirement 1 has no text",
		"requirement:\n  - A.\n":                                        `:1: unknown key "requirement"`,
		"requirements:\n  - Fixes issue #12 by capping.\n":              `:2: the text of requirement 1 ends at its "#"`,
		"fair: true\n":                          ":1: the file has no requirement",
		"fair: maybe\n":                         ":1: fair must be true or false",
		"schema: replaybench/requirements/v2\n": ":1: schema is",
		"requirements:\n\t- A.\n":               ":2: not valid YAML",
	} {
		p.write(map[string]string{requirementsFile: content})
		for _, args := range [][]string{{"run", "--model", "anthropic/right"}, {"validate"}, {"review"}} {
			contains(t, p.exits(2, args...).stderr, "requirements.yaml"+message)
		}
	}
	p.paidFor(0, 0, 0, 0)
}
