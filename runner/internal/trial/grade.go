package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/internal/text/words"
	"replaybench/runner/record"
	"replaybench/suites"
)

// Grade sets the outcome of a trial that met no error. It goes by the trial's
// record and diffs alone, so a stored trial can be graded again.
func Grade(t *record.Trial, settings suites.Settings, original, replay []fixtures.Turn) error {
	result, err := compare.Turns(original, replay, t.CompareOptions(settings))
	if err != nil {
		return fmt.Errorf("cannot compare the replay with its original: %w", err)
	}
	// A stopped turn or a failed check says more than a missing likeness does.
	var hard, soft []string
	for i := range t.Turns {
		turn := &t.Turns[i]
		at := slices.IndexFunc(result.Turns, func(c compare.Turn) bool { return c.Number == turn.Number })
		if at < 0 {
			return fmt.Errorf("turn %d is in the trial's record and not in its session", turn.Number)
		}
		compared := result.Turns[at]
		turn.Fit, turn.DriftUnits = string(compared.Fit), compared.DriftUnits
		unlike := ""
		if turn.GradedBy != record.ByChecks {
			turn.GradedBy = ""
			if compared.Graded && !settings.Likeness.Advisory {
				turn.GradedBy, unlike = record.ByLikeness, compared.Unlike
			}
		}
		own, failedCheck := cmp.Or(turn.Stopped, forbidden(compared.Forbidden)), checkFailure(t.Checks, turn.Number)
		if turn.Reason, turn.Outcome = cmp.Or(own, failedCheck, unlike), record.Pass; turn.Reason != "" {
			turn.Outcome = record.Fail
		}
		switch labelled := fmt.Sprintf("turn %d: %s", turn.Number, turn.Reason); {
		case own == "" && failedCheck != "" && settings.Mode != suites.Anchored:
			hard = append(hard, failedCheck)
		case own != "", turn.Reason != "" && settings.Mode == suites.Anchored:
			hard = append(hard, labelled)
		case unlike != "":
			soft = append(soft, labelled)
		}
	}
	if len(hard) == 0 {
		hard = soft
	}
	t.Outcome, t.Reason, t.Divergence = record.Pass, strings.Join(hard, "; "), result.Divergence
	if t.Reason != "" {
		t.Outcome = record.Fail
	}
	return nil
}

func forbidden(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return "changes " + words.List(paths, 3) + ", which the suite forbids"
}

func checkFailure(checks []record.Check, turn int) string {
	for _, c := range checks {
		if c.Turn == turn && !c.Passed {
			return words.Line(c.Command, 60) + ": " + c.Reason
		}
	}
	return ""
}
