package check

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// changingPart matches what is likely to differ in each run: a temporary path,
	// a UUID, a time, an address or a hash, and a number as long as a port's.
	changingPart = regexp.MustCompile(`(?i)/tmp/[\w./-]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|` +
		`(\d{4}-\d\d-\d\d[T _])?\d\d:\d\d:\d\d[\d.]*|0x[0-9a-f]{6,}|\b[0-9a-f]{16,}\b|\d{5,}`)
	wordWithDigit = regexp.MustCompile(`[\pL\d]*\d[\pL\d]*`)
)

func isSteady(key string) bool { return !changingPart.MatchString(bareName(key)) }

// renamedPasses returns the required tests that pass in got under another name, as those
// named after a port, a time or a random value do. A name that the run on the
// starting files shares with the recording's does not change, and is never among them.
func renamedPasses(required []string, before, want, got map[string]Status) map[string]bool {
	missing := absent(absent(required, got), before)
	renamed := paired(missing, absent(absent(having(got, Pass), want), before))
	for _, key := range missing {
		// A parent that is a test of its own answers for its subtests.
		for parent, ok := parentOf(key); ok && !strings.HasPrefix(key[len(parent):], blockSeparator); parent, ok = parentOf(parent) {
			if status := got[parent]; status != "" {
				renamed[key] = renamed[key] || status == Pass
				break
			}
		}
	}
	return renamed
}

// paired returns the keys that can each be given one of others, of the same shape, for itself.
func paired(keys, others []string) map[string]bool {
	free, found := map[string]int{}, map[string]bool{}
	for _, other := range others {
		free[shape(other)]++
	}
	for _, key := range keys {
		if s := shape(key); free[s] > 0 {
			free[s]--
			found[key] = true
		}
	}
	return found
}

// shape returns what stays of a key from run to run: all but its parameters, or else
// all but the words that look made up. A name with no space is code, and stays whole.
func shape(key string) string {
	if parent, ok := parentOf(key); ok && key[len(parent)] == '[' {
		return parent + "["
	}
	name := changingPart.ReplaceAllString(bareName(key), "0")
	if strings.ContainsAny(name, " /") {
		name = wordWithDigit.ReplaceAllString(name, "0")
	}
	return groupOf(key) + name
}

// absent returns the keys that tests lacks.
func absent(keys []string, tests map[string]Status) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return tests[key] != "" })
}
