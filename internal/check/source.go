package check

import (
	"regexp"
	"strings"
)

// Source returns the text of a top-level test in a file, or "" if the file does not
// name it. It goes by indentation, so it needs to know no language: a test runs from
// a line that names it to the next that is indented no deeper and closes no bracket.
func Source(file []byte, name string) string {
	for _, separator := range []string{groupSeparator, " > "} {
		if last := strings.LastIndex(name, separator); last >= 0 {
			name = name[last+len(separator):]
		}
	}
	name = strings.ReplaceAll(name, `\/`, "/")
	names, err := regexp.Compile(`(^|\W)` + regexp.QuoteMeta(name) + `(\W|$)`)
	if err != nil {
		return ""
	}
	var source strings.Builder
	depth := -1
	for line := range strings.Lines(string(file)) {
		code := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		if code == "" {
			continue
		}
		if indent <= depth && !strings.ContainsAny(code[:1], "{})]") {
			depth = -1
		}
		if depth < 0 && names.MatchString(code) {
			depth = indent
		}
		if depth >= 0 {
			source.WriteString(code + "\n")
		}
	}
	return source.String()
}
