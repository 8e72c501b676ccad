// Package check reads the results of a fixture's checks. It runs nothing and
// reads no files, so a saved run can be graded again.
package check

import (
	"maps"
	"slices"
)

// Status is how one test ended.
type Status string

// The ways a test can end.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
)

// Result is one run of a check. Run folders store it.
type Result struct {
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	TimedOut bool   `json:"timed_out,omitzero"`
	// Tests is keyed by Key. It is nil when results cannot be read per test.
	Tests map[string]Status `json:"tests,omitzero"`
	// Broken is the first line of a failure that belongs to no test, such as a build error.
	Broken string `json:"broken,omitzero"`
	// FailedSteps are the commands that failed though no test failed in them, so that
	// no excused test accounts for them. A check of one command has none.
	FailedSteps []Step `json:"failed_steps,omitzero"`
	// Output is for people. A long one keeps its head and tail, and is stored apart.
	Output  string  `json:"-"`
	Seconds float64 `json:"seconds"`
}

// A Step is a command of a check that has several.
type Step struct {
	Command  string `json:"command"`
	ExitCode int    `json:"exit_code"`
	// Error is the line of its own output that best explains its failure.
	Error string `json:"error,omitzero"`
}

// ByTests reports whether failing tests could be the reason for an exit code. The shell
// keeps the higher codes for a program that it cannot start, or that was killed.
func ByTests(exitCode int) bool { return exitCode > 0 && exitCode < 126 }

// Passed reports whether the check is green, the ignored tests aside.
func (r Result) Passed(ignore []string) bool {
	if r.TimedOut || r.Broken != "" || len(r.FailedSteps) > 0 || len(having(r.gating(ignore), Fail)) > 0 {
		return false
	}
	// Any test that still fails is an ignored one, and explains the exit code.
	return r.ExitCode == 0 || ByTests(r.ExitCode) && len(having(r.Tests, Fail)) > 0
}

// gating returns the tests that are not ignored. A test that fails only along
// with an ignored subtest counts as passed.
func (r Result) gating(ignore []string) map[string]Status {
	if len(ignore) == 0 {
		return r.Tests
	}
	tests := maps.Clone(r.Tests)
	maps.DeleteFunc(tests, func(key string, _ Status) bool { return ignored(key, ignore) })
	for key, status := range r.Tests {
		if _, gates := tests[key]; gates || status != Fail {
			continue
		}
		for parent, ok := parentOf(key); ok; parent, ok = parentOf(parent) {
			if tests[parent] == Fail {
				tests[parent] = Pass
			}
		}
	}
	return tests
}

// having returns the keys of the tests with a status, in order.
func having(tests map[string]Status, status Status) []string {
	var keys []string
	for key := range tests {
		if tests[key] == status {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}
