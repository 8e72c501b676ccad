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

// Digest names the settings that a grade depends on.
func Digest(s suites.Settings) string {
	return text.Hash(fmt.Sprintf("%v %q %q %d", s.Likeness, s.Ignore, s.Forbid, s.Limits.Drift))
}
