package runner_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"replaybench/internal/sandbox/sandboxtest"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/report"
	"replaybench/runner"
	"replaybench/runner/record"
	"replaybench/suites"
)

// This runs in the test's own process, so the race detector sees all of a run:
// work trees, boxes, checks, the budget, masking, the journal and the reports.
func TestAParallelRunIsGradedAgainWithoutBeingPaidForAgain(t *testing.T) {
	sandboxtest.Scrub(t)
	dir, base := testenv.Repo(t, map[string]string{"key.cfg": "TOKEN=" + testenv.FakeKey("ghp_", 36) + "\n"})
	const notes = "diff --git a/notes b/notes\nnew file mode 100644\n--- /dev/null\n+++ b/notes\n@@ -0,0 +1 @@\n+many words of notes on the work\n"
	const done = "diff --git a/done b/done\nnew file mode 100644\n--- /dev/null\n+++ b/done\n@@ -0,0 +1 @@\n+yes\n"
	for i := range 3 {
		testenv.Write(t, dir, map[string]string{
			fmt.Sprintf("fixtures/alike%d/fixture.yaml", i):   "base: " + base + "\nprompts: [Do it.]\n",
			fmt.Sprintf("fixtures/alike%d/final.diff", i):     done + notes,
			fmt.Sprintf("fixtures/checked%d/fixture.yaml", i): "base: " + base + "\nprompts: [Start., Finish.]\nchecks: [test -f done]\n",
		})
	}
	server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
		command := "cat key.cfg; echo yes >done"
		if r.Model == "thorough" {
			command += "; echo many words of notes on the work >notes"
		}
		return scripted.Steps(r, scripted.Tool("bash", "command", command))
	})
	for _, variable := range server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	run := func(settings string, o runner.Options) *record.Run {
		t.Helper()
		testenv.Write(t, dir, map[string]string{"core.yaml": "fixtures: [fixtures/*]\njudge: none\n" + settings})
		all, err := suites.Load(filepath.Join(dir, "core.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		o.Jobs, o.Trials, o.TokenBudget, o.Sandbox, o.Finish = 8, 2, 1e9, "off", report.Save
		got, err := runner.Run(t.Context(), all, o)
		if err != nil {
			t.Fatal(err)
		}
		return got
	}
	const models, lenient = "models: [openai-chat/lazy, anthropic/thorough]\n", "ignore: [notes]\n"
	out := filepath.Join(dir, "out")
	if first := run(models+lenient, runner.Options{Out: out}); first.Verdict != record.Passed || len(first.Trials) != 24 {
		t.Fatalf("got %s with %d trials", first.Verdict, len(first.Trials))
	}
	paid := len(server.Requests())

	again := run(models, runner.Options{Out: out, Resume: true})
	if again.Models[0].Verdict != record.Failed || again.Models[1].Verdict != record.Passed || len(server.Requests()) != paid {
		t.Errorf("under a new rule: %+v, with %d more requests", again.Models, len(server.Requests())-paid)
	}
	failed := again.Trials[slices.IndexFunc(again.Trials, func(t record.Trial) bool { return t.Outcome == record.Fail })]
	if comparison, err := again.Comparison(failed); err != nil || comparison.Turns[0].Unlike == "" {
		t.Errorf("the stored comparison is not the new one: %+v, %v", comparison, err)
	}
	if back := run(models+lenient, runner.Options{Out: out, Resume: true}); back.Verdict != record.Passed || strings.Contains(testenv.Read(t, out, "report.html"), "never edits") {
		t.Errorf("under the old rule again: %s, or the page still has the new", back.Verdict)
	}

	reused := run("models: [anthropic/thorough]\nbaseline: openai-chat/lazy\n", runner.Options{Out: filepath.Join(dir, "next"), BaselineFrom: out})
	if baseline := reused.Models[0].Baseline; baseline.Stored != 12 || baseline.Attempts != 12 || baseline.Passes != 6 {
		t.Errorf("the stored baseline under a new rule: %+v", baseline)
	}
}

// acpAgent speaks as much of the Agent Client Protocol as one tool call takes.
const acpAgent = `while IFS= read -r line; do
	id=${line#*'"id":'}
	case $line in
	*'"initialize"'*) result='{"protocolVersion":1}' ;;
	*'"session/new"'*) result='{"sessionId":"s"}' ;;
	*'"session/prompt"'*)
		touch done
		echo '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{"sessionUpdate":"tool_call","toolCallId":"1","title":"touch done","kind":"execute","status":"completed"}}}'
		result='{"stopReason":"end_turn"}' ;;
	*) continue ;;
	esac
	echo '{"jsonrpc":"2.0","id":'"${id%%,*}"',"result":'"$result}"
done`

func TestACPAgentsRunSideBySide(t *testing.T) {
	sandboxtest.Scrub(t)
	dir, base := testenv.Repo(t, map[string]string{"agent.sh": acpAgent})
	testenv.Write(t, dir, map[string]string{
		"fixtures/c/fixture.yaml": "base: " + base + "\nprompts: [Start., Finish.]\nchecks: [test -f done]\n",
		"core.yaml":               "fixtures: [fixtures/*]\nnetwork: true\nmodels: [agent]\ncandidates:\n  agent: {engine: acp, command: [sh, agent.sh]}\n",
	})
	all, err := suites.Load(filepath.Join(dir, "core.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	run, err := runner.Run(t.Context(), all, runner.Options{Out: filepath.Join(dir, "out"), Jobs: 8, Trials: 8, Sandbox: "off"})
	if err != nil {
		t.Fatal(err)
	}
	if run.Verdict != record.Passed || len(run.Trials) != 8 {
		t.Fatalf("got %s from %+v", run.Verdict, run.Trials)
	}
	for _, trial := range run.Trials {
		if comparison, err := run.Comparison(trial); err != nil || comparison.Turns[1].Replay.Calls != 1 {
			t.Errorf("%s lacks its second turn's call: %+v, %v", trial.Dir, comparison, err)
		}
	}
}

// Reviews, proofs and judgements run side by side too, and equal diffs end together.
func TestAParallelRunIsJudged(t *testing.T) {
	sandboxtest.Scrub(t)
	dir := t.TempDir()
	t.Chdir(dir)
	for i := range 4 {
		testenv.Write(t, dir, map[string]string{
			fmt.Sprintf("fixtures/c%d/fixture.yaml", i): fmt.Sprintf("prompts: [Finish part %d.]\n", i),
			fmt.Sprintf("fixtures/c%d/final.diff", i):   "diff --git a/done b/done\nnew file mode 100644\n--- /dev/null\n+++ b/done\n@@ -0,0 +1 @@\n+yes\n",
		})
	}
	testenv.Write(t, dir, map[string]string{"core.yaml": "fixtures: [fixtures/*]\nmodels: [anthropic/m]\njudge: anthropic/judge\n"})
	server := scripted.Start(t, func(r scripted.Request) scripted.Reply {
		switch {
		case r.Model == "m":
			return scripted.Steps(r, scripted.Tool("bash", "command", "echo yes >done"))
		case strings.Contains(r.Prompt, `{"fair":`):
			return scripted.Reply{Text: `{"fair": true, "requirements": [{"text": "A.", "quote": "Finish"}, {"text": "B.", "quote": "part"}]}`}
		case strings.Contains(r.Prompt, "+yes"):
			return scripted.Reply{Text: `{"requirements": [{"id": 1, "verdict": "met"}, {"id": 2, "verdict": "met"}]}`}
		default:
			return scripted.Reply{Text: `{"requirements": [{"id": 1, "verdict": "unmet"}, {"id": 2, "verdict": "met"}]}`}
		}
	})
	for _, variable := range server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	all, err := suites.Load("core.yaml")
	if err != nil {
		t.Fatal(err)
	}
	o := runner.Options{Jobs: 8, Trials: 3, TokenBudget: 1e9, Sandbox: "off"}
	run, err := runner.Run(t.Context(), all, o)
	if err != nil || run.Verdict != record.Passed || len(run.Trials) != 12 || run.Judges[0].Questions != 16 {
		t.Fatalf("got %v, and %+v", err, run)
	}
	if err := all[0].SetJudge("openai/judge"); err != nil {
		t.Fatal(err)
	}
	again, err := runner.Rejudge(t.Context(), []string{run.Dir}, all, runner.MergeOptions{}, o)
	if err != nil || again.Verdict != record.Passed || again.Judges[0].Questions != 16 {
		t.Fatalf("got %v, and %+v", err, again)
	}
	if reviews, err := runner.Review(t.Context(), all, false, o); err != nil || reviews.Judges[0].Questions != 12 || reviews.Cases[3].State != runner.Held {
		t.Fatalf("got %v, and %+v", err, reviews)
	}
}
