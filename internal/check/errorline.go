package check

import (
	"regexp"
	"slices"
	"strings"
)

// errorPatterns match the line that says what went wrong, most telling first.
var errorPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^(vet: )?\S+\.\w+:\d+:\d+: .*`),
	regexp.MustCompile(`(?m)^(panic: |error(\[\w+\])?: |E {3}\w+: |(# )?\w*Error\b.*: ).*`),
	regexp.MustCompile(`(?im)^.*\b(error|fail|failed|not found)\b.*`),
}

var (
	// failureHeading is how the test runners begin what they say about a failed test.
	failureHeading = regexp.MustCompile(`(?m)^ *(--- FAIL: (\S+).*|not ok \d.*|=+ (FAILURES|ERRORS) =+|---- .+ stdout ----|(FAIL|ERROR): \w+ \(.*|` +
		`FAIL  \S.* > .*|● .*|\d+ failing|✖ failing tests:|.* <<< (FAILURE|ERROR)!|.+ > .+ FAILED)$`)
	// passHeading begins what belongs to another test, which does not fail.
	passHeading = regexp.MustCompile(`(?m)^ *(--- (PASS|SKIP): |ok\s|PASS\b|=+ PASSES =)`)
	goFailure   = regexp.MustCompile(`(?m)^ +\S+\.go:\d+: .*`)
)

// ErrorLine picks the line of a failed command's output that best explains it:
// the first compiler or run-time error, else the last line or the one that it continues.
// If the output shows a failed test, only the part about that test is searched.
func ErrorLine(output string) string {
	patterns := errorPatterns
	if part := aboutFailedTest(output); part != "" {
		output, patterns = part, slices.Insert(slices.Clone(patterns), len(patterns)-1, goFailure)
	}
	for _, pattern := range patterns {
		if line := pattern.FindString(output); line != "" {
			return firstLine(line)
		}
	}
	return lastLine(output)
}

// aboutFailedTest returns the part of output about the first test that fails, if any does.
func aboutFailedTest(output string) string {
	for _, m := range failureHeading.FindAllStringSubmatchIndex(output, -1) {
		start, end := m[0], len(output)
		if strings.HasSuffix(output[m[0]:m[1]], "● Console") { // Jest's heading for logs
			continue
		}
		if next := passHeading.FindStringIndex(output[m[1]:]); next != nil {
			end = m[1] + next[0]
		}
		// Node says only this of a file that does not load, after printing why.
		if strings.Contains(output[start:end], "'test failed'") {
			return ""
		}
		// With -v, Go prints a test's messages before its result.
		if isGo := m[4] >= 0; isGo {
			if run := strings.LastIndex(output[:start], "=== RUN   "+output[m[4]:m[5]]+"\n"); run >= 0 {
				start = run
			}
		}
		return output[start:end]
	}
	return ""
}

func lastLine(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	last := len(lines) - 1
	if last > 0 && strings.HasPrefix(lines[last], "\t") && strings.TrimSpace(lines[last-1]) == lines[last-1] {
		last--
	}
	return firstLine(lines[last])
}
