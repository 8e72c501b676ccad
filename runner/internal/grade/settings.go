package grade

import (
	"fmt"

	"replaybench/compare"
	"replaybench/internal/text"
	"replaybench/suites"
)

// Without returns the settings that shape a replay, with those that only grade it
// cleared. Trials that agree in these can stand for each other, once graded alike.
// Checks stay, since their results are facts that only a new run can give. So does
// Forbid, which keeps a file in the diff even if the trial has git ignore it.
func Without(s suites.Settings) suites.Settings {
	s.Likeness, s.Ignore = compare.Likeness{}, nil
	return s
}

// Digest names all that a grade depends on. judging is nil where no judge grades.
func Digest(s suites.Settings, judging *Judging) string {
	all := fmt.Sprintf("%v %q %q %d", s.Likeness, s.Ignore, s.Forbid, s.Limits.Drift)
	switch {
	case judging == nil:
	case judging.Rubric == nil:
		all += " unproved"
	default:
		all += " " + judging.Judge + " " + judging.Rubric.Digest
	}
	return text.Hash(all)
}
