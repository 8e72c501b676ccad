// Package check reads the results of a fixture's checks. It runs nothing and
// reads no files, so a saved run can be graded again.
package check

import (
	"maps"
	"path"
	"slices"
	"strings"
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
	// Output is for people. A long one keeps its head and tail, and is stored apart.
	Output  string  `json:"-"`
	Seconds float64 `json:"seconds"`
}

const groupSeparator = "::"

// Key names a test in its group: a package, class or binary, or none. A subtest's
// name is its parent's, a slash and its own.
func Key(group, name string) string {
	if group == "" {
		return name
	}
	return group + groupSeparator + name
}

// Passed reports whether the check is green, the ignored tests aside.
func (r Result) Passed(ignore []string) bool {
	if r.TimedOut || r.Broken != "" || len(having(r.gating(ignore), Fail)) > 0 {
		return false
	}
	// Any test that still fails is an ignored one, and explains the exit code.
	return r.ExitCode == 0 || len(having(r.Tests, Fail)) > 0
}

// Failing returns the top-level tests that fail, sorted, as ignore_tests names them.
func (r Result) Failing() (names []string) {
	for _, key := range having(r.Tests, Fail) {
		name, _, _ := strings.Cut(bareName(key), "/")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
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

// bareName returns a test's name without its group.
func bareName(key string) string {
	if _, name, ok := strings.Cut(key, groupSeparator); ok {
		return name
	}
	return key
}

// parentOf returns the test that key is a subtest or a parametrised case of.
func parentOf(key string) (string, bool) {
	name := bareName(key)
	end := strings.LastIndexAny(name, "/[")
	return key[:len(key)-len(name)+max(end, 0)], end > 0
}

// ignored reports whether a pattern names the test or a parent of it, with or
// without its group and modules.
func ignored(key string, patterns []string) bool {
	for ok := true; ok; key, ok = parentOf(key) {
		for name, more := key, true; more; _, name, more = strings.Cut(name, groupSeparator) {
			for _, pattern := range patterns {
				if match, _ := path.Match(pattern, name); match || pattern == name {
					return true
				}
			}
		}
	}
	return false
}
