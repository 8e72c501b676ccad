package report

import (
	"fmt"
	"slices"

	"replaybench/internal/text/words"
	"replaybench/runner/record"
)

// A green run says nothing of the cases that it did not try, so every report says
// which choice of cases it rests on.

// mostExcluded is how many excluded cases are named ahead of the results.
const mostExcluded = 20

// choice says, for a headline, that the run is a sample and that cases are excluded, if so.
func (n narrator) choice() (text string) {
	if sample := n.Plan.Sample; sample != nil {
		text = " · " + sample.String()
	}
	if count := len(n.excluded()); count > 0 {
		text += " · " + words.Count(count, "case") + " excluded"
	}
	return text
}

// excluded returns the quoted names of the cases that their suites exclude.
func (n narrator) excluded() (names []string) {
	// A suite whose every case is excluded is not in the plan.
	severalSuites := len(n.Plan.Suites) > 1 || slices.ContainsFunc(n.LeftOut, func(l record.LeftOut) bool { return n.Suite(l.Suite) == nil })
	for _, l := range n.LeftOut {
		if l.Excluded && severalSuites {
			names = append(names, n.quote(l.Suite+"/"+l.Name))
		} else if l.Excluded {
			names = append(names, n.quote(l.Name))
		}
	}
	return names
}

// exclusions names up to most of the excluded cases in a sentence, or is empty.
func (n narrator) exclusions(most int) string {
	names := n.excluded()
	if len(names) == 0 {
		return ""
	}
	return fmt.Sprintf("Excluded by the suite, and so not tested: %s.", words.List(names, most))
}

// everyExclusion names them all, if they are too many for the sentence ahead of the results.
func (n narrator) everyExclusion() string {
	if count := len(n.excluded()); count > mostExcluded {
		return n.exclusions(count)
	}
	return ""
}
