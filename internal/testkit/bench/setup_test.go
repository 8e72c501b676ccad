package bench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"replaybench/internal/git/patch"
	"replaybench/internal/testkit/testenv"
)

// BenchmarkSetup runs 96 trials of 12 cases, each from a commit of its own, in a clone of a real
// npm project. It needs the network, and runs an earlier build of ours side by side.
func BenchmarkSetup(b *testing.B) {
	const cases, trials = 12, 8
	clone, earlier := os.Getenv("REPLAYBENCH_BENCH_NPM_CLONE"), os.Getenv("REPLAYBENCH_BENCH_EARLIER")
	if clone == "" || earlier == "" {
		b.Skip("REPLAYBENCH_BENCH_NPM_CLONE and REPLAYBENCH_BENCH_EARLIER are not set")
	}
	program, dir, m := build(b), b.TempDir(), serve(b, takeNotes)
	testenv.Git(b, dir, "clone", "-q", clone, ".")
	check := "grep -q Note notes.txt && " + cmp.Or(os.Getenv("REPLAYBENCH_BENCH_CHECK"), "npm test")
	files := map[string]string{"suites/bench.yaml": "fixtures: [../cases/*]\nmodels: [openai-chat/m]\nsetup: [npm ci --ignore-scripts --no-audit --prefer-offline]\n"}
	for c := range cases {
		prompt, base := fmt.Sprint("Note down case ", c), testenv.Commit(b, dir, map[string]string{"case.txt": fmt.Sprintln(c)})
		files[fmt.Sprintf("cases/c%d/fixture.yaml", c)] = fmt.Sprintf("base: %q\nprompts: [%s]\nchecks: [%q]\n", base, prompt, check)
		files[fmt.Sprintf("cases/c%d/final.diff", c)] = string(patch.Format([]patch.Change{{Path: "notes.txt", New: &patch.File{Data: []byte(prompt + "\n")}}}))
	}
	testenv.Write(b, dir, files)
	env := append(m.env(), "npm_config_cache="+b.TempDir(), "NODE_EXTRA_CA_CERTS="+os.Getenv("NODE_EXTRA_CA_CERTS"))
	replay := func(s *sample, program string, flags ...string) {
		s.run(b, dir, env, append([]string{program, "run", "--out", filepath.Join(b.TempDir(), "run")}, flags...)...)
	}
	// This fills npm's cache for both.
	replay(new(sample), program, "--only", "c0")
	m.served(b, 2)
	var now, before sample
	for b.Loop() {
		replay(&now, program, "--trials", fmt.Sprint(trials))
		replay(&before, earlier, "--trials", fmt.Sprint(trials))
		m.served(b, 4*cases*trials)
	}
	now.report(b, "ours")
	before.report(b, "earlier")
	b.ReportMetric(before.time()/now.time(), "x-faster")
}
