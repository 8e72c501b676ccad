package check

import (
	"slices"
	"strings"
)

var escapeGlob = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// Failing returns the tests that fail, sorted, as ignore_tests names them. Each gets the
// plainest name that covers no passing test, so that to excuse it excuses no other.
func (r Result) Failing() (names []string) {
	passing := map[string]string{} // aliases, by how people write them
	for _, key := range having(r.Tests, Pass) {
		for _, alias := range aliases(key) {
			passing[unescape.Replace(alias)] = alias
		}
	}
	for _, key := range failingLeaves(r.Tests) {
		patterns := patternsFor(key)
		i := slices.IndexFunc(patterns, func(pattern string) bool { return !coversAny(pattern, passing) })
		if i < 0 {
			i = len(patterns) - 1
		}
		names = append(names, patterns[i])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// patternsFor returns the patterns that ignore a test, the widest first. None is a
// whole describe block, whose tests have little in common.
func patternsFor(key string) (patterns []string) {
	family := []string{key}
	for parent, ok := parentOf(key); ok && !strings.HasPrefix(key[len(parent):], blockSeparator); parent, ok = parentOf(parent) {
		family = slices.Insert(family, 0, parent)
	}
	for _, member := range family {
		for _, name := range []string{bareName(member), unescape.Replace(member)} {
			if !isSteady(name) {
				patterns = append(patterns, changingPart.ReplaceAllString(escapeGlob.Replace(name), "*"))
			}
			patterns = append(patterns, name, escapeGlob.Replace(name))
		}
	}
	return patterns
}

func coversAny(pattern string, names map[string]string) bool {
	if _, exact := names[pattern]; exact || !strings.ContainsAny(pattern, `*?[\`) {
		return exact
	}
	for _, name := range names {
		if matches(pattern, name) {
			return true
		}
	}
	return false
}
