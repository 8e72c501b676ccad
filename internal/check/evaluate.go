package check

import (
	"fmt"
	"slices"
	"strings"
)

// Evaluate decides whether got, a check's result in a trial, is good enough, and if
// not gives the reason in one sentence. before is the result on the starting
// files and want the one on the recorded files.
//
// Every test that passes in want must be seen to pass, and the check must be
// green unless want is red too. Without a recording want is zero, and the tests
// that failed before stand in for its tests. Ignored tests never gate.
func Evaluate(before, want, got Result, ignore []string) (ok bool, reason string) {
	required := having(want.gating(ignore), Pass)
	unrecorded := want.Command == "" && want.Tests == nil && want.Passed(nil)
	if unrecorded {
		required = having(before.gating(ignore), Fail)
	}
	tests := got.gating(ignore)
	unmet := slices.DeleteFunc(required, func(key string) bool {
		return tests[key] == Pass || renamed(key, before.Tests, tests)
	})
	if want.Passed(ignore) && !got.Passed(ignore) {
		return false, explain(got, tests, append(unmet, having(tests, Fail)...))
	}
	if len(unmet) > 0 {
		return false, explain(got, tests, unmet)
	}
	if unrecorded && before.Broken != "" && got.Tests != nil && len(having(got.Tests, Pass)) == 0 {
		return false, "no test ran"
	}
	return true, ""
}

// renamed reports whether key looks like a subtest whose name changes from run
// to run, as one made from a path or a port does: no other run has it, and its
// parent passed.
func renamed(key string, before, got map[string]Status) bool {
	if before[key] != "" || got[key] != "" {
		return false
	}
	for parent, ok := parentOf(key); ok; parent, ok = parentOf(parent) {
		if status := got[parent]; status != "" {
			return status == Pass
		}
	}
	return false
}

// explain gives the most telling reason why got falls short in the tests named.
func explain(got Result, tests map[string]Status, keys []string) string {
	if got.TimedOut {
		return fmt.Sprintf("`%s` timed out", firstLine(got.Command))
	}
	if i := slices.IndexFunc(keys, func(key string) bool { return tests[key] == Fail }); i >= 0 {
		return bareName(keys[i]) + " fails"
	}
	switch {
	case got.Broken != "":
		return got.Broken
	case len(keys) > 0 && tests[keys[0]] == Skip:
		return bareName(keys[0]) + " was skipped"
	case len(keys) > 0 && (got.ExitCode == 0 || len(got.Tests) > 0):
		return bareName(keys[0]) + " did not run"
	}
	reason := fmt.Sprintf("`%s` exits with %d", firstLine(got.Command), got.ExitCode)
	if line := ErrorLine(got.Output); line != "" {
		reason += ": " + line
	}
	return reason
}

// Turned reports whether the check, or one of its gating tests, went from red
// to green. A new test that passes in a check that was green does not count.
func Turned(before, after Result, ignore []string) bool {
	if before.Passed(ignore) {
		return false
	}
	was := before.gating(ignore)
	couldNotRun := before.Broken != "" || len(before.Tests) == 0
	return after.Passed(ignore) || slices.ContainsFunc(having(after.gating(ignore), Pass), func(key string) bool {
		return was[key] == Fail || was[key] == "" && couldNotRun
	})
}

// TurnedTwice is Turned, confirmed by a second run on the same earlier files. It calls
// again for that run only if the first built and is red. It returns the names of the
// tests that fail in one run and pass in the other, which do not count.
func TurnedTwice(first Result, again func() Result, after Result, ignore []string) (turned bool, flaky []string) {
	if turned = Turned(first, after, ignore); !turned || first.Broken != "" {
		return turned, nil
	}
	second := again()
	for _, runs := range [][2]Result{{first, second}, {second, first}} {
		for _, key := range having(runs[0].gating(ignore), Fail) {
			if runs[1].Tests[key] == Pass {
				flaky = append(flaky, bareName(key))
			}
		}
	}
	ignore = slices.Concat(ignore, flaky)
	return Turned(first, after, ignore) && Turned(second, after, ignore), flaky
}

func firstLine(text string) string {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return strings.TrimSpace(line)
}
