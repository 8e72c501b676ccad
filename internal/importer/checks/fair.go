package checks

import (
	"maps"
	"path"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/check"
	"replaybench/internal/git/patch"
	"replaybench/internal/git/pathglob"
)

// Exemptions keep a check from failing a right answer that chose other names.
type Exemptions struct {
	// Restore is nil if all the recording's tests can be used.
	Restore fixtures.Patterns
	Ignore  []string
	// Names are those that the tests need and no prompt gave.
	Names []string
}

// Apply returns the check that runs a command with these exemptions.
func (t Exemptions) Apply(command string) fixtures.Check {
	return fixtures.Check{Run: command, Restore: t.Restore, IgnoreTests: slices.Clone(t.Ignore)}
}

// Fair returns the exemptions for a solution, given all that the model is told.
//
// A test file that needs one of the solution's own names would not load beside
// another solution, so it is not restored, and its new tests do not gate. In Go
// that goes for its whole package. Nor does a test gate that expects a text, such
// as a message or a flag, that the solution made up.
func Fair(solution []patch.Change, told string) Exemptions {
	var source, tests []patch.Change
	for _, c := range solution {
		if check.IsTestFile(c.Path) {
			tests = append(tests, c)
		} else {
			source = append(source, c)
		}
	}
	invented, reshaped := inventions(source)
	for _, word := range identifier.FindAllString(told, -1) {
		delete(invented, word)
	}
	maps.Copy(invented, reshaped)

	var found Exemptions
	exempt := map[string]bool{}
	for _, c := range tests {
		code := addedLines(c)
		if path.Ext(c.Path) == ".go" {
			code = literal.ReplaceAllString(code, "")
		}
		for _, word := range identifier.FindAllString(code, -1) {
			if invented[word] {
				found.Names, exempt[unit(c.Path)] = append(found.Names, word), true
			}
		}
	}
	madeUp := madeUpText(source, told)
	for _, c := range solution {
		old := textOf(c.Old)
		for name, body := range changedTests(c) {
			// A test inside a source file is never restored.
			if !check.IsTestFile(c.Path) || exempt[unit(c.Path)] ||
				slices.ContainsFunc(literals(body), func(text string) bool { return madeUp(text) && !strings.Contains(old, text) }) {
				found.Ignore = append(found.Ignore, name)
			}
		}
	}
	if len(exempt) > 0 {
		found.Restore = restorable(solution, exempt)
	}
	found.Names, found.Ignore = sortedSet(found.Names), sortedSet(found.Ignore)
	return found
}

// unit returns what fails to load along with a test file.
func unit(name string) string {
	if path.Ext(name) == ".go" {
		return path.Join(path.Dir(name), "*_test.go")
	}
	return name
}

func restorable(solution []patch.Change, exempt map[string]bool) fixtures.Patterns {
	patterns := []string{}
	for _, c := range solution {
		if (check.IsTestFile(c.Path) || path.Ext(c.Path) == ".go") && !exempt[unit(c.Path)] && !belongsTo(c.Path, exempt) {
			patterns = append(patterns, unit(pathglob.Literal(c.Path)))
		}
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}

// belongsTo reports whether a file is the data of a Go package's exempt tests.
func belongsTo(name string, exempt map[string]bool) bool {
	pkg, _, isData := strings.Cut("./"+name, "/testdata/")
	return isData && exempt[path.Join(pkg, "*_test.go")]
}

// madeUpText returns a test for text that is in one of the solution's new string
// literals, and neither in its files before nor in what the model is told.
func madeUpText(source []patch.Change, told string) func(string) bool {
	const shortest = 6
	var old, added strings.Builder
	for _, c := range source {
		if ext := path.Ext(c.Path); ext != ".md" && ext != ".sum" {
			old.WriteString(textOf(c.Old))
			for line := range strings.Lines(addedLines(c)) {
				if !strings.Contains(line, "import ") && len(literal.ReplaceAllString(strings.TrimSpace(line), "")) > 0 {
					added.WriteString(strings.Join(literals(line), "\n") + "\n")
				}
			}
		}
	}
	return func(text string) bool {
		text = strings.Trim(text, "- ")
		return len(text) >= shortest && strings.Contains(added.String(), text) && !strings.Contains(old.String(), text) && !strings.Contains(told, text)
	}
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
