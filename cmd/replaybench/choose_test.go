package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"replaybench/fixtures"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

func allPass(string, int, int) record.Outcome { return record.Pass }

func caseNames(run *record.Run) (names []string) {
	for _, c := range run.Cases {
		names = append(names, c.Name)
	}
	return names
}

func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// replays counts the trials that a server was asked for, by model.
func replays(server *scripted.Server) map[string]int {
	counts := map[string]int{}
	for _, r := range server.Requests() {
		if r.Step == 0 {
			counts[r.Model]++
		}
	}
	return counts
}

func TestExcludingAFailingCaseIsSaidInEveryReport(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 3)
	p.serveFate(func(_ string, c, _ int) record.Outcome { return passIf(c != 1) })
	p.exits(1, twoTrials("red")...)
	p.suite("exclude: [c01]")
	// A suite that has nothing left is in no plan, and is named all the same.
	p.write(map[string]string{"suites/gone.yaml": "fixtures: [../fixtures/c00]\nexclude: [c00]"})
	out := p.exits(0, twoTrials("out")...).stdout
	for _, text := range []string{out, p.read("out/report.md"), p.read("out/report.html"), p.exits(0, "report", "out", "--out", "again").stdout} {
		contains(t, text, "2 of 2 cases passed", "2 cases excluded")
	}
	contains(t, out, "not tested: core/c01, gone/c00.")
	contains(t, p.read("out/report.md"), "not tested: `core/c01`, `gone/c00`.")
	contains(t, p.read("out/junit.xml"), `name="c01"`, `<skipped message="excluded at suites/core.yaml:2"`)
	equal(t, "run.json", asJSON(p.open("out").LeftOut[0]), `{"suite":"core","name":"c01","reason":"excluded at suites/core.yaml:2","excluded":true}`)
	contains(t, p.exits(0, "validate").stdout, "2 of 2 cases valid", "2 cases excluded: c01, c00")
}

func TestReviewTakesNoExcludedCaseAndOnlyTheSample(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	for _, name := range []string{"second", "third"} {
		if err := os.CopyFS(filepath.Join(p.dir, "fixtures", name), os.DirFS(filepath.Join(p.dir, "fixtures/delay"))); err != nil {
			t.Fatal(err)
		}
	}
	p.suite("judge: anthropic/judge\nexclude: [delay]")
	picked := gjson.Parse(p.listed("cases.0.name", "--sample", "1")).Str
	contains(t, p.exits(0, "review", "--sample", "1").stdout, "1 of 1 case proved", "a sample of 1 of 2 cases", "1 case excluded: delay")
	written, _ := filepath.Glob(filepath.Join(p.dir, "fixtures/*/requirements.yaml"))
	equal(t, "the files", strings.Join(written, " "), filepath.Join(p.dir, "fixtures", picked, "requirements.yaml"))
}

func TestExcludingCostsNoPaidTrialOfAnotherCase(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 6)
	shard := func(index string) []string {
		return append(twoTrials("shard-"+index), "--shard", index+"/2", "--resume")
	}
	p.serveFate(func(_ string, c, _ int) record.Outcome { return passIf(c != 0) })
	p.exits(1, shard("1")...)
	p.exits(0, shard("2")...)
	p.exits(1, twoTrials("whole")...)

	// The case no longer loads, and a new way of grading has every stored trial read again.
	p.write(map[string]string{"fixtures/c00/fixture.yaml": "["})
	p.suite("exclude: [c00]\nignore: [x]")
	server := p.serveFate(allPass)
	contains(t, p.exits(0, append(twoTrials("whole"), "--resume")...).stdout, "5 of 5 cases passed", "not tested: c00.")
	p.exits(0, shard("1")...)
	p.exits(0, shard("2")...)
	contains(t, p.exits(0, "report", "shard-1", "shard-2").stdout, "5 of 5 cases passed", "not tested: c00.")
	equal(t, "the replays", len(replays(server)), 0)
	equal(t, "the excluded case's trials are kept", p.journaled("whole")["c00"] >= 2, true)

	run := p.run(0, "--model", "openai-chat/new", "--baseline", "openai-chat/m", "--baseline-from", "whole", "--trials", "2")
	equal(t, "the stored trials", run.Models[0].Baseline.Stored, 10)
	equal(t, "the replays", asJSON(replays(server)), `{"new":10}`)
}

func TestAnUnjudgedTrialOfACaseThatIsThenExcludedIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := judgedProject(t)
	if err := os.CopyFS(filepath.Join(p.dir, "fixtures/second"), os.DirFS(filepath.Join(p.dir, "fixtures/delay"))); err != nil {
		t.Fatal(err)
	}
	p.serveJudge(func(q question) *scripted.Reply {
		if q.onTrial() {
			return &scripted.Reply{Text: "No idea."}
		}
		return nil
	})
	args := []string{"run", "--model", "anthropic/right", "--trials", "1", "--out", "out", "--resume"}
	p.exits(3, args...)
	p.suite("judge: anthropic/judge\nforbid: [locked]\nexclude: [delay]")
	p.serveJudge(nil)
	contains(t, p.exits(0, args...).stdout, "1 of 1 case passed", "not tested: delay.")
	contains(t, p.exits(0, "report", "out", "--judge", "anthropic/judge-2").stdout, "1 of 1 case passed", "not tested: delay.")
}

func TestAFixtureThatIsNotRunIsHiddenAllTheSame(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "bwrap")
	const answer = "THE-ANSWER"
	p := newProject(t, map[string]string{"fixtures/inside/fixture.yaml": "[", "fixtures/inside/final.diff": answer})
	p.record("task", nil, recordedTurn{prompt: "Write notes.", writes: map[string]string{"notes.txt": "some notes\n"}})
	shared, fixture := t.TempDir(), "prompts: ["+answer+"]\nchecks: ['false']"
	testenv.Write(t, shared, map[string]string{"excluded/fixture.yaml": fixture, "unchosen/fixture.yaml": fixture, "README": "READABLE"})
	p.write(map[string]string{"suites/core.yaml": "fixtures: [../fixtures/*, " + shared + "/*]\nexclude: [inside, excluded]\nreadable: [" + shared + "]"})
	server := p.serve(func(r scripted.Request) scripted.Reply {
		return scripted.Steps(r, bash("grep -rs --exclude-dir=.git . . "+shared), writeNotes)
	})
	p.run(0, "--model", "openai/m", "--trials", "1", "--only", "task")
	requests := server.Requests()
	seen := requests[len(requests)-1].Results[0]
	contains(t, seen, "READABLE")
	lacks(t, seen, answer)
}

func TestASampleIsTheSameEverywhereAndSaysSo(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 12)
	p.write(map[string]string{"fixtures/c03/requirements.yaml": "fair: false", "fixtures/c04/final.diff": "", "fixtures/c04/turns/1.diff": ""})
	p.suite("exclude: [c05]")
	choice := []string{"--sample", "4", "--only", "c0*"}
	want := p.listed("cases.#.name", choice...)
	equal(t, "the size", len(gjson.Parse(want).Array()), 4)
	lacks(t, want, "c03", "c04", "c05", "c1")
	equal(t, "validate's pick", gjson.Get(p.exits(0, append([]string{"validate", "--json"}, choice...)...).stdout, "cases.#.name").Raw, want)
	dry := p.exits(0, append([]string{"run", "--dry-run"}, choice...)...)
	contains(t, strings.Join(strings.Fields(dry.stdout), " ")+dry.stderr, "recorded candidate 4 ", "a sample of 4 of 7 cases")

	p.serveFate(allPass)
	out := p.exits(0, append(twoTrials("out"), choice...)...).stdout
	for _, text := range []string{out, p.read("out/report.md"), p.read("out/junit.xml"), p.read("out/report.html")} {
		contains(t, text, "a sample of 4 of 7 cases")
	}
	equal(t, "run.json", gjson.Get(p.read("out/run.json"), "plan.sample.[size,of]").Raw, "[4,7]")
	equal(t, "the run's pick", asJSON(caseNames(p.open("out"))), want)
	reproduce := commandsIn(t, blocks(p.read("out/report.md"), "sh")[0])[0]
	equal(t, "the pick of the command to reproduce", asJSON(caseNames(p.run(0, reproduce[1:]...))), want)

	for _, index := range []string{"1", "2"} {
		p.exits(0, slices.Concat(twoTrials("shard-"+index), choice, []string{"--shard", index + "/2"})...)
	}
	contains(t, p.exits(0, "report", "shard-2", "shard-1", "--out", "merged").stdout, "4 of 4 cases passed", "a sample of 4 of 7 cases")
	equal(t, "the shards' pick", asJSON(caseNames(p.open("merged"))), want)
	p.exits(0, append(twoTrials("larger"), "--sample", "5", "--only", "c0*", "--shard", "2/2")...)
	contains(t, p.exits(2, "report", "shard-1", "larger").stderr, "foreign shard", "--sample (4 cases, against 5 cases)")

	whole := p.run(0, "--sample", "7", "--only", "c0*")
	equal(t, "the sample of all", whole.Plan.Sample, nil)
	equal(t, "its cases", len(whole.Cases), 7)
}

func TestASampleResumesAndReusesABaseline(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 8)
	p.serveFate(allPass)
	p.exits(0, twoTrials("stored")...)
	args := []string{"run", "--out", "out", "--model", "openai-chat/new", "--baseline", "openai-chat/m", "--baseline-from", "stored", "--trials", "2", "--resume"}
	server := p.serveFate(allPass)
	p.exits(0, append(args, "--sample", "3")...)
	equal(t, "the replays", asJSON(replays(server)), `{"new":6}`)
	contains(t, p.exits(2, args...).stderr, "--sample (3 cases, against every case)")

	// A new run would pick another case in place of this one.
	picked := caseNames(p.open("out"))
	p.suite("exclude: [" + picked[0] + "]")
	server = p.serveFate(allPass)
	p.exits(0, append(args, "--sample", "3")...)
	equal(t, "the cases", asJSON(caseNames(p.open("out"))), asJSON(picked[1:]))
	equal(t, "the replays", len(replays(server)), 0)
}

func TestACaseThatChangesNothingCostsNoCheckAndNoJudge(t *testing.T) {
	t.Parallel()
	p, marker := judgedProject(t), filepath.Join(t.TempDir(), "ran")
	p.record("chat", []fixtures.Check{{Run: "touch " + marker}},
		recordedTurn{prompt: "Write it.", writes: map[string]string{"delay": "doubles\n"}}, recordedTurn{prompt: "Explain it."})
	flags := []string{"--only", "chat", "--from-turn", "2", "--model", "anthropic/right"}
	run := p.run(3, append(flags, "--sandbox", "off")...)
	equal(t, "the list", p.listed("cases.0.left_out", flags...), `{"cause":"no_change","reason":`+asJSON(run.LeftOut[0].Reason)+`}`)
	equal(t, "the requests", len(p.server.Requests()), 0)
	equal(t, "whether the check ran", exists(marker), false)
}

func TestShardsShareASampleEvenlyBesideCasesThatAreLeftOut(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 6)
	p.record("long", nil, slices.Repeat([]recordedTurn{{prompt: "Explain it."}}, 9)...)
	for _, shard := range []string{"1/2", "2/2"} {
		equal(t, "the cases of shard "+shard, len(p.run(0, "--sample", "4", "--shard", shard).Cases), 2)
	}
}
