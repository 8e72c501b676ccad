package main

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/internal/testkit/scripted"
	"replaybench/runner/record"
)

// This file sets up the tests of judging: a case, some solutions and a scripted judge.

const delayPrompt = "Make the delay double, and cap it at 30s."

// delayTests prints TAP. Each line of tests/list is a test: a file, a word that it must hold, and a name.
const delayTests = `n=0 code=0
while read -r file word name; do
  n=$((n + 1))
  if grep -q "$word" "$file"; then echo "ok $n - $name"; else echo "not ok $n - $name"; code=1; fi
done <tests/list
echo "1..$n"; exit $code
`

// solutions are shell commands, by the name of the model that runs them.
var solutions = map[string]string{
	"right":      "echo doubles capped too-slow >delay",
	"also-right": "echo doubles capped too-slow >delay",
	"own-words":  "echo doubles capped much-too-late >delay",
	"no-cap":     "echo doubles too-slow >delay",
	"breaks":     "echo doubles capped too-slow >delay; echo bye >greeting",
	"careless":   "echo doubles capped too-slow BUG >delay",
	"unclear":    "echo doubles capped too-slow MURKY >delay",
	"trespasses": "echo doubles capped too-slow >delay; echo x >locked",
}

// judgedProject has one case. With checks, its recording adds a test of what was
// asked and one that pins a wording.
func judgedProject(t *testing.T, checks ...fixtures.Check) *project {
	t.Helper()
	p := newProject(t, map[string]string{
		"delay": "constant\n", "greeting": "hello\n", "AGENTS.md": "House rule.\n", "tests/run.sh": delayTests, "tests/list": "greeting hello greets\n",
	})
	p.env = append(p.env, "REPLAYBENCH_JUDGE=")
	p.record("delay", checks, recordedTurn{prompt: delayPrompt, reply: "RECORDED-REPLY", writes: map[string]string{
		"delay":      "doubles capped too-slow RECORDED-CODE\n",
		"tests/list": "greeting hello greets\ndelay doubles doubles\ndelay too-slow words the error\n",
	}})
	p.suite("judge: anthropic/judge\nforbid: [locked]\n")
	p.serveJudge(nil)
	return p
}

var minedTests = fixtures.Check{Run: "sh tests/run.sh", Mined: new(true)}

// A question is a request to the scripted judge, once it has read its tree.
type question struct {
	scripted.Request
	// tree has each line of each file, behind the file's name.
	tree string
}

func (q question) reviews() bool { return strings.Contains(q.Prompt, `{"fair":`) }

// onTrial tells a trial's files from the two sets that a proof is made on.
func (q question) onTrial() bool {
	return !q.reviews() && !strings.Contains(q.tree, "RECORDED-CODE") && strings.Contains(q.Prompt, "diff --git")
}

const showTree = "grep -r --exclude-dir=.git --exclude='change-*' --exclude=zzz . ."

// serveJudge serves the solutions, and a judge under any name that starts with "judge".
// bend may answer a question in the judge's place, or return nil.
func (p *project) serveJudge(bend func(question) *scripted.Reply) {
	p.serve(func(r scripted.Request) scripted.Reply {
		if !strings.Contains(r.Prompt, "=== BEGIN") {
			reply := scripted.Steps(r, bash(solutions[r.Model]))
			reply.Text = "CANDIDATE-REPLY"
			return reply
		}
		if r.Step == 0 {
			return scripted.Steps(r, bash(showTree))
		}
		q := question{r, r.Results[0]}
		if bend != nil {
			if reply := bend(q); reply != nil {
				return *reply
			}
		}
		return scripted.Reply{Text: q.honestly()}
	})
}

const delayReview = `{"fair": true, "reason": "", "requirements": [
	{"turn": 1, "text": "delay says doubles.", "quote": "Make the delay double"},
	{"turn": 1, "text": "delay says capped.", "quote": "cap it at 30s"}]}`

var requirementLine = regexp.MustCompile(`(?m)^(\d+)\. (\S+) says (\S+)\.$`)

// honestly answers requirements of the form "FILE says WORD." from the judge's tree.
func (q question) honestly() string {
	if q.reviews() {
		return "I have read it.\n```json\n" + delayReview + "\n```"
	}
	return q.verdicts(func(file, word string) record.Finding {
		switch holds := regexp.MustCompile(`(?m)^\./` + file + `:.*` + word).MatchString(q.tree); {
		case strings.Contains(q.tree, "MURKY"):
			return record.Unknown
		case holds:
			return record.Met
		default:
			return record.Unmet
		}
	}, "words the error")
}

func (q question) verdicts(find func(file, word string) record.Finding, unasked ...string) string {
	var list []map[string]any
	for _, line := range requirementLine.FindAllStringSubmatch(q.Prompt, -1) {
		id, _ := strconv.Atoi(line[1])
		list = append(list, map[string]any{"id": id, "verdict": find(line[2], line[3]), "evidence": "looked for " + line[3] + " in " + line[2]})
	}
	fault := ""
	if strings.Contains(q.tree, "BUG") {
		fault = "delay:1 has a BUG"
	}
	reply, _ := json.Marshal(map[string]any{"requirements": list, "other_fault": fault, "unasked_tests": unasked})
	return "Traced.\n" + string(reply)
}

func (q question) passAll(unasked ...string) *scripted.Reply {
	return &scripted.Reply{Text: q.verdicts(func(string, string) record.Finding { return record.Met }, unasked...)}
}

// asked returns the questions that the judge has had since it was last served, and the number of replays.
func (p *project) asked() (questions []question, replays int) {
	for _, r := range p.server.Requests() {
		switch judges := strings.Contains(r.Prompt, "=== BEGIN"); {
		case judges && r.Step == 1:
			questions = append(questions, question{r, r.Results[0]})
		case !judges && r.Step == 0:
			replays++
		}
	}
	return questions, replays
}

// paidFor checks what the model has been asked since it was last served.
func (p *project) paidFor(reviews, proofs, judgements, replays int) {
	p.t.Helper()
	questions, replayed := p.asked()
	got := [4]int{3: replayed}
	for _, q := range questions {
		switch {
		case q.reviews():
			got[0]++
		case q.onTrial():
			got[2]++
		default:
			got[1]++
		}
	}
	equal(p.t, "what was paid for (reviews, proofs, judgements, replays)", got, [4]int{reviews, proofs, judgements, replays})
}

// once runs one trial of each of these solutions.
func (p *project) once(code int, names ...string) *record.Run {
	p.t.Helper()
	flags := []string{"--trials", "1"}
	for _, name := range names {
		flags = append(flags, "--model", "anthropic/"+name)
	}
	return p.run(code, flags...)
}

func trialOf(run *record.Run, name string) record.Trial {
	return run.Trials[slices.IndexFunc(run.Trials, func(t record.Trial) bool { return t.Model == "anthropic/"+name })]
}

func ended(t *testing.T, trial record.Trial, outcome record.Outcome, reason string) {
	t.Helper()
	if trial.Outcome != outcome || !strings.Contains(trial.Reason, reason) {
		t.Errorf("%s: got %s (%s), want %s (%s)", trial.Model, trial.Outcome, trial.Reason, outcome, reason)
	}
}
