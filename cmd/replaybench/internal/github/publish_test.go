package github

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

// runAt returns a run of one suite that began at this minute.
func runAt(minute int64, suite string, verdict record.Verdict) *record.Run {
	return &record.Run{
		ID: fmt.Sprint(minute), Verdict: verdict, Started: time.Unix(60*minute, 0), Plan: record.Plan{Suites: []record.Suite{{Name: suite}}},
		Models: []record.Model{{Model: fmt.Sprint("model-", minute), Verdict: verdict}},
	}
}

// ours returns the bodies of the comments that the token wrote.
func (h *hub) ours() (bodies []string) {
	for _, c := range h.comments {
		if c.User.Login == h.login {
			bodies = append(bodies, c.Body)
		}
	}
	return bodies
}

func (h *hub) wantOneCommentWith(text string) {
	h.t.Helper()
	if ours := h.ours(); len(ours) != 1 || !strings.Contains(ours[0], text) {
		h.t.Errorf("want one comment with %q, got %.500q", text, ours)
	}
}

func TestOneCommentIsFoundAcrossPagesAndEdited(t *testing.T) {
	h := newHub(t)
	for range 230 {
		h.add("stranger", "<!-- replaybench:core -->\npasted")
	}
	h.mustPublish(runAt(1, "core", record.Failed), h.target())
	receipt := h.mustPublish(runAt(2, "core", record.Passed), h.target())
	h.wantOneCommentWith("model-2")
	if !strings.HasSuffix(receipt.CommentURL, "#issuecomment-231") {
		t.Errorf("receipt: %+v", receipt)
	}
	h.mustPublish(runAt(3, "other -->", record.Inconclusive), h.target())
	var conclusions []any
	for _, check := range h.checks {
		conclusions = append(conclusions, check["conclusion"])
	}
	if len(h.ours()) != 2 || !slices.Equal(conclusions, []any{"failure", "success", "action_required"}) || h.checks[0]["head_sha"] != headSHA {
		t.Errorf("%d comments, checks %v", len(h.ours()), h.checks)
	}
}

func TestAnOlderRunNeverOverwritesANewerOne(t *testing.T) {
	h := newHub(t)
	h.mustPublish(runAt(5, "core", record.Passed), h.target())
	if receipt := h.mustPublish(runAt(4, "core", record.Failed), h.target()); !strings.Contains(receipt.Done[0], "newer run") || len(h.checks) != 1 {
		t.Errorf("%+v, %d checks", receipt, len(h.checks))
	}
	h.wantOneCommentWith("model-5")
	// The job of an old commit is run again after that of a new one.
	newer, older := h.target(), h.target()
	newer.workflowRun, older.workflowRun, older.attempt = 20, 10, 2
	h.mustPublish(runAt(6, "core", record.Passed), newer)
	h.mustPublish(runAt(7, "core", record.Failed), older)
	h.wantOneCommentWith("model-6")
}

func TestJobsThatPublishTogetherLeaveOneComment(t *testing.T) {
	h := newHub(t)
	var jobs sync.WaitGroup
	for range 2 {
		jobs.Go(func() { h.mustPublish(runAt(1, "core", record.Passed), h.target()) })
	}
	jobs.Wait()
	h.wantOneCommentWith("model-1")
}

func TestAnAppsTokenLeavesOneComment(t *testing.T) {
	h := newHub(t)
	h.login = "our-app[bot]"
	h.mustPublish(runAt(1, "core", record.Passed), h.target())
	h.mustPublish(runAt(2, "core", record.Passed), h.target())
	h.wantOneCommentWith("model-2")
}

func TestFaultsAreRetriedWithoutPostingTwice(t *testing.T) {
	const comments, checks = "POST /repos/o/r/issues", "POST /repos/o/r/check-runs"
	reset := strconv.FormatInt(time.Now().Add(5*time.Minute).Unix(), 10)
	for name, test := range map[string]struct {
		fault       fault
		least, most time.Duration
	}{
		"502 after the comment was made": {fault{route: comments, status: 502, late: true}, time.Second, time.Second},
		"502 after the check was made":   {fault{route: checks, status: 502, late: true}, time.Second, time.Second},
		"500 before the check was made":  {fault{route: checks, status: 500}, time.Second, time.Second},
		"429 with retry-after":           {fault{route: comments, status: 429, header: http.Header{"Retry-After": {"17"}}}, 17 * time.Second, 17 * time.Second},
		"secondary limit":                {fault{route: comments, status: 403, message: "You have exceeded a secondary rate limit"}, time.Minute, time.Minute},
		"primary limit": {
			fault{route: "GET /user", status: 403, header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}}, 2 * time.Minute, 6 * time.Minute,
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHub(t, test.fault)
			receipt := h.mustPublish(runAt(1, "core", record.Passed), h.target())
			h.wantOneCommentWith("model-1")
			if len(h.checks) != 1 || len(receipt.Warnings) > 0 || len(h.waits) != 1 || h.waits[0] < test.least || h.waits[0] > test.most {
				t.Errorf("%d checks, waits %v, receipt %+v", len(h.checks), h.waits, receipt)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	const forbidden = "Resource not accessible by integration"
	run := runAt(1, "core", record.Regressed)

	h := newHub(t, fault{route: "POST", status: 403, message: forbidden, always: true})
	if receipt := h.mustPublish(run, h.target()); len(receipt.Warnings) != 2 || !strings.Contains(receipt.Warnings[0], "read-only") || len(h.waits) > 0 {
		t.Errorf("a read-only token: %+v, waits %v", receipt, h.waits)
	}
	h = newHub(t, fault{route: "check-runs", status: 403, message: forbidden})
	if h.mustPublish(run, h.target()); len(h.statuses) != 1 || h.statuses[0]["state"] != "failure" {
		t.Errorf("a token that may not write checks: %v", h.statuses)
	}
	h = newHub(t, fault{route: "", status: 401, message: "Bad credentials", always: true})
	if _, err := h.publish(run, h.target()); !errors.Is(err, ErrTarget) {
		t.Errorf("a bad token: %v", err)
	}
	h = newHub(t, fault{route: "comments", status: 503, always: true})
	if _, err := h.publish(run, h.target()); err == nil || errors.Is(err, ErrTarget) || len(h.waits) != mostTries-1 || len(h.checks) != 1 {
		t.Errorf("an outage of comments: %v, waits %v, %d checks", err, h.waits, len(h.checks))
	}
	h = newHub(t, fault{route: "", status: 429, header: http.Header{"Retry-After": {"3000"}}})
	if _, err := h.publish(run, h.target()); err == nil || !strings.Contains(err.Error(), "lasts another 50m") {
		t.Errorf("a long rate limit: %v", err)
	}
}

func TestALongReportFitsAndIsCutFurtherAfterA422(t *testing.T) {
	run := runAt(1, "core", record.Failed)
	for i := range 500 {
		run.Cases = append(run.Cases, record.Case{Name: fmt.Sprint(i), Model: "model-1", Verdict: record.Failed, Reason: strings.Repeat("長", 5000)})
	}
	h := newHub(t, fault{route: "POST /repos/o/r/issues", status: 422, message: "Body is too long"})
	h.mustPublish(run, h.target())
	h.wantOneCommentWith("500 of 500 cases failed")
	if summary := h.checks[0]["output"].(object)["summary"].(string); len(h.ours()[0]) > shortBody || len(summary) > 65_535 {
		t.Errorf("the comment has %d bytes and the check %d", len(h.ours()[0]), len(summary))
	}
}

func TestTheTokenFollowsNoRedirectToAnotherHost(t *testing.T) {
	reached := false
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if reached = true; r.Header.Get("Authorization") != "" {
			t.Error("the token left the API's host")
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer other.Close()
	h := newHub(t, fault{status: 307, header: http.Header{"Location": {other.URL}}})
	if _, err := h.publish(runAt(1, "core", record.Passed), h.target()); err == nil || !reached {
		t.Errorf("error %v, redirected %t", err, reached)
	}
}

func TestTheTargetComesFromTheEvent(t *testing.T) {
	for name, test := range map[string]struct {
		event, ref string
		comments   int
		job        string
	}{
		"pull_request":            {`{"pull_request":{"number":7,"head":{"sha":"` + headSHA + `"}}}`, "refs/pull/7/merge", 1, "/runs/99"},
		"only the ref":            {`{}`, "refs/pull/7/merge", 1, "/runs/99"},
		"workflow_run for a fork": {`{"workflow_run":{"id":42,"head_sha":"` + headSHA + `","head_branch":"topic","head_repository":{"owner":{"login":"forker"}}}}`, "", 1, "/runs/42"},
		"push":                    {`{}`, "refs/heads/main", 0, "/runs/99"},
	} {
		h, dir := newHub(t), t.TempDir()
		testenv.Write(t, dir, map[string]string{"event.json": test.event})
		env := map[string]string{
			"GITHUB_API_URL": h.url, "GITHUB_TOKEN": "dummy-token", "GITHUB_REPOSITORY": "o/r", "GITHUB_EVENT_PATH": filepath.Join(dir, "event.json"),
			"GITHUB_REF": test.ref, "GITHUB_SHA": "merge-commit", "GITHUB_RUN_ID": "99", "GITHUB_SERVER_URL": "https://hub.test",
		}
		if name == "push" {
			env["GITHUB_SHA"] = headSHA
		}
		var target Target
		if err := errors.Join(target.FillFromActions(func(key string) string { return env[key] }), target.Validate()); err != nil {
			t.Fatal(err)
		}
		h.mustPublish(runAt(1, "core", record.Passed), target)
		if len(h.comments) != test.comments || h.checks[0]["head_sha"] != headSHA || h.checks[0]["details_url"] != "https://hub.test/o/r/actions"+test.job {
			t.Errorf("%s: %d comments, checks %v", name, len(h.comments), h.checks)
		}
	}
}
