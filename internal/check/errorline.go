package check

import (
	"regexp"
	"strings"
)

// errorPatterns match the line that says what went wrong, most telling first.
var errorPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^(vet: )?\S+\.\w+:\d+:\d+: .*`),
	regexp.MustCompile(`(?m)^(panic: |error(\[\w+\])?: |E {3}\w+: |(# )?\w*Error\b.*: ).*`),
	regexp.MustCompile(`(?im)^.*\b(error|fail|failed|not found)\b.*`),
}

// ErrorLine picks the line of a failed command's output that best explains it:
// the first compiler or run-time error, else the last line or the one that it continues.
func ErrorLine(output string) string {
	for _, pattern := range errorPatterns {
		if line := pattern.FindString(output); line != "" {
			return firstLine(line)
		}
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	last := len(lines) - 1
	if last > 0 && strings.HasPrefix(lines[last], "\t") && strings.TrimSpace(lines[last-1]) == lines[last-1] {
		last--
	}
	return firstLine(lines[last])
}
