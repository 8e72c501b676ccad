// Package grade turns the facts of a trial into its outcome.
//
// It is pure: it runs nothing and reads no file. So a stored trial can be graded
// again, under other settings, without being paid for again.
package grade

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"replaybench/compare"
	"replaybench/internal/check"
	"replaybench/internal/text/words"
	"replaybench/runner/record"
	"replaybench/suites"
)

// Trial returns t with the outcomes that its facts give: its own, its turns' and
// its checks'. A trial that ended in an error stays one. The comparison must be
// of t's turns, under these settings.
func Trial(t record.Trial, facts Facts, settings suites.Settings) record.Trial {
	t.Grading = Digest(settings, facts.Judging)
	t.Judge, t.Requirements, t.Score, t.OtherFault = "", nil, nil, ""
	t.Turns, t.Checks = slices.Clone(t.Turns), slices.Clone(t.Checks)
	for i := range t.Checks {
		c := &t.Checks[i]
		c.Excused = nil
		if ran, stored := facts.Checks[c.Output]; stored {
			c.Passed, c.Reason = check.Evaluate(ran.Before, ran.Want, ran.Got, ran.Ignore)
			if !c.Passed && len(ran.Harness) > 0 {
				c.Reason += ", but for the change to " + words.List(ran.Harness, 2)
			} else if c.Passed && len(ran.Outdated) > 0 {
				c.Passed, c.Reason = false, "fails with the trial's own tests, since it never updates "+words.List(ran.Outdated, 2)
			}
		}
	}
	if !t.Replayed() {
		return t
	}
	t.Unjudged, t.GaveUp = false, false
	settings.Likeness.Advisory = settings.Likeness.Advisory || facts.Judging != nil
	// A stopped turn or a failed check says more than a lack of likeness does.
	var hard, soft []string
	anchored := settings.Mode == suites.Anchored
	for i := range t.Turns {
		turn, compared := &t.Turns[i], facts.Comparison.Turns[i]
		own, failedCheck := cmp.Or(turn.Stopped, compared.Breach()), facts.checkFailure(&t, turn.Number)
		unlike := likeness(turn, compared, settings)
		turn.Fit, turn.DriftUnits = string(compared.Fit), compared.DriftUnits
		turn.Outcome, turn.Reason = outcome(cmp.Or(own, failedCheck, unlike))
		switch labelled := fmt.Sprintf("turn %d: %s", turn.Number, turn.Reason); {
		case turn.Outcome == record.Pass:
		case own != "", anchored:
			hard = append(hard, labelled)
		case failedCheck != "":
			// The checks ran after the last turn, which need not be the one at fault.
			hard = append(hard, failedCheck)
		default:
			soft = append(soft, labelled)
		}
	}
	reasons := hard
	if len(hard) == 0 {
		reasons = soft
	}
	t.Outcome, t.Reason = outcome(strings.Join(reasons, "; "))
	c := facts.Comparison
	t.Divergence, t.DivergedAt, t.Difference, t.ReasonSaysDivergence = c.Divergence, c.DivergedAt, c.Difference, slices.Contains(reasons, c.Divergence)
	if facts.Judging != nil {
		facts.Judging.apply(&t)
	}
	return t
}

func outcome(reason string) (record.Outcome, string) {
	if reason != "" {
		return record.Fail, reason
	}
	return record.Pass, ""
}

// likeness says how a turn is unlike the recording. Of one that checks cover, only damage counts.
func likeness(turn *record.Turn, compared compare.Turn, settings suites.Settings) (unlike string) {
	switch {
	case turn.GradedBy == record.ByChecks && settings.Likeness.Advisory:
		return ""
	// No check sees all of a repository.
	case turn.GradedBy == record.ByChecks:
		return compared.Damage
	case compared.Graded && !settings.Likeness.Advisory:
		turn.GradedBy = record.ByLikeness
		return compared.Unlike
	default:
		turn.GradedBy = ""
		return ""
	}
}

// checkFailure says how the checks after a turn fail it, whatever a judge may find.
func (f *Facts) checkFailure(t *record.Trial, turn int) string {
	if f.Judging != nil {
		return f.Judging.hardFailure(t, turn)
	}
	for _, c := range ChecksAfter(t, turn) {
		if !c.Passed {
			return CheckFailure(c.Command, c.Reason)
		}
	}
	return ""
}
