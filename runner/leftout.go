package runner

import (
	"cmp"
	"slices"

	"replaybench/internal/text/words"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
)

// noCaseLeft is the doubt about a candidate whose every case is left out.
const noCaseLeft = "every case is left out, so nothing was tested"

func ungraded(key caseKey) record.LeftOut {
	return record.LeftOut{Suite: key.suite, Name: key.name, Reason: trial.ErrUngraded.Error()}
}

// ungradedCases returns the cases that are seen at a glance to be left out. The
// others are found as their checks first run.
func (p *plan) ungradedCases() (left []record.LeftOut) {
	for key, c := range p.cases {
		if c.Ungraded() {
			left = append(left, ungraded(key))
		}
	}
	return sortLeftOut(left)
}

// leftOut returns the cases that do not count: those that were found so before any
// trial, and those whose passing trials nothing graded. The second kind comes from
// grading a run again, and from runs of an earlier release.
func leftOut(run *record.Run) []record.LeftOut {
	graded := map[caseKey]bool{}
	for i := range run.Trials {
		if t := &run.Trials[i]; t.Outcome == record.Pass {
			key := caseKey{t.Suite, t.Case}
			graded[key] = graded[key] || t.GradedBy() != ""
		}
	}
	left := slices.Clone(run.LeftOut)
	for key, isGraded := range graded {
		if !isGraded {
			left = append(left, ungraded(key))
		}
	}
	return sortLeftOut(left)
}

// neverTried returns the cases that a run left out before any trial. Unlike the
// others, they cannot come back when it is graded again.
func neverTried(run *record.Run) []record.LeftOut {
	return slices.DeleteFunc(slices.Clone(run.LeftOut), func(l record.LeftOut) bool {
		return slices.ContainsFunc(run.Trials, func(t record.Trial) bool {
			return t.Suite == l.Suite && t.Case == l.Name && t.Role == record.Candidate && t.Outcome != record.Error
		})
	})
}

func sortLeftOut(left []record.LeftOut) []record.LeftOut {
	slices.SortFunc(left, func(a, b record.LeftOut) int {
		return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(left)
}

// leftOutNotes names the cases that are left out, once for each reason.
func leftOutNotes(left []record.LeftOut) (notes []string) {
	names := map[string][]string{}
	for _, l := range left {
		names[l.Reason] = append(names[l.Reason], l.Name)
	}
	for reason, cases := range names {
		notes = append(notes, words.Count(len(cases), "case")+" left out ("+words.List(cases, 20)+"): "+reason)
	}
	return distinct(notes)
}
