package main

import (
	"path/filepath"
	"testing"

	"replaybench/internal/testkit/testenv"
)

func TestPublishToARealForge(t *testing.T) {
	t.Parallel()
	f := startForge(t)
	t.Run("two runs leave one comment", func(t *testing.T) { testTwoRunsLeaveOneComment(t, f) })
	t.Run("the workflow and the Action", func(t *testing.T) { testTheWorkflowAndTheAction(t, f) })
}

func testTwoRunsLeaveOneComment(t *testing.T, f *forge) {
	t.Helper()
	p := manyCases(t, 2)
	red, green := p.run(1, "--model", "mutant"), p.run(0)
	contains(t, p.exits(2, "publish", red.Dir).stderr, "give --repo OWNER/NAME")
	publish := func(code int, token string, args ...string) output {
		return p.exits(code, append([]string{"publish", "--api-url", f.api, "--repo", "team/app", "--pr", "1", "--token", token}, args...)...)
	}
	contains(t, publish(0, f.token, red.Dir).stdout, "commented on #1", "set the commit status")
	contains(t, f.onlyComment()+f.state(), "<!-- replaybench:core -->", "2 of 2 cases failed", "never edits notes.txt", "failure")
	publish(0, f.token, green.Dir)
	contains(t, publish(0, f.token, red.Dir).stdout, "it reports a newer run")
	contains(t, f.onlyComment()+f.state(), "2 of 2 cases passed", "success")

	summary := filepath.Join(t.TempDir(), "summary")
	p.env = append(p.env, "GITHUB_STEP_SUMMARY="+summary)
	contains(t, publish(0, f.readOnly, p.run(1, "--model", "mutant").Dir).stderr, "the token is read-only")
	contains(t, testenv.Read(t, summary), "2 of 2 cases failed")
	contains(t, f.onlyComment(), "2 of 2 cases passed")

	lacks(t, publish(2, "dummy-wrong-token", green.Dir).stderr, "dummy-wrong-token")
	contains(t, publish(2, f.token, green.Dir, "--pr", "99").stderr, "cannot find the pull request")
}
