package runner

import (
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/runner/internal/grade"
	"replaybench/runner/record"
	"replaybench/suites"
)

func samplePlan() record.Plan {
	return record.Plan{Suites: []record.Suite{{
		Name: "core", Models: []suites.Model{{Name: "new", Engine: suites.OpenAI, ID: "m"}}, Baseline: &suites.Model{Name: "old"},
		Cases: []record.Original{{Name: "a", Digest: "1"}},
	}}}
}

func TestOnlyWhatShapesAReplayIsAMismatch(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*record.Suite)
		mismatch string
		regrades bool
	}{
		"likeness":   {change: func(s *record.Suite) { s.Settings.Likeness.MinDone = 0.9 }, regrades: true},
		"ignore":     {change: func(s *record.Suite) { s.Settings.Ignore = []string{"a"} }, regrades: true},
		"forbid":     {func(s *record.Suite) { s.Settings.Forbid = []string{"a"} }, "setting forbid", true},
		"price":      {change: func(s *record.Suite) { s.Models[0].Price = &suites.Price{Input: 1} }},
		"path":       {change: func(s *record.Suite) { s.Path = "moved.yaml" }},
		"drift":      {func(s *record.Suite) { s.Settings.Limits.Drift = 5 }, "setting limits.drift", true},
		"steps":      {change: func(s *record.Suite) { s.Settings.Limits.Steps = 5 }, mismatch: "setting limits.steps"},
		"mode":       {change: func(s *record.Suite) { s.Settings.Mode = suites.Anchored }, mismatch: "setting mode"},
		"checks":     {change: func(s *record.Suite) { s.Settings.Checks = []fixtures.Check{{Run: "x"}} }, mismatch: "setting checks"},
		"effort":     {change: func(s *record.Suite) { s.Baseline.Effort = "low" }, mismatch: "effort of model old"},
		"a baseline": {change: func(s *record.Suite) { s.Baseline = nil }, mismatch: "the models (new with baseline old, against new with no baseline)"},
		"a fixture":  {change: func(s *record.Suite) { s.Cases[0].Digest = "2" }, mismatch: `fixture "a"`},
		"a new case": {change: func(s *record.Suite) { s.Cases = append(s.Cases, record.Original{Name: "b", Digest: "1"}) }, mismatch: `fixture "b" (in only one)`},
	} {
		was, now := samplePlan(), samplePlan()
		c.change(&now.Suites[0])
		if got := strings.TrimSuffix(strings.Join(mismatches(was, now), "; "), " in suite core"); got != c.mismatch {
			t.Errorf("%s: got %q, want %q", name, got, c.mismatch)
		}
		if got := grade.Digest(was.Suites[0].Settings, nil) != grade.Digest(now.Suites[0].Settings, nil); got != c.regrades {
			t.Errorf("%s: calls for another grade: %t", name, got)
		}
	}
}

func TestOnlyWhatBothOriginsStateIsCompared(t *testing.T) {
	now := record.Origin{Address: "http://a", AgentVersion: "2.0"}
	for was, want := range map[record.Origin]string{
		now: "", {}: "", {AgentDigest: "x"}: "",
		{Address: "http://b"}: "the provider's address (http://b then, http://a now)", {AgentVersion: "1.0"}: "the agent's version (1.0 then, 2.0 now)",
	} {
		if got := originMismatch(was, now); got != want {
			t.Errorf("%+v: got %q, want %q", was, got, want)
		}
	}
}
