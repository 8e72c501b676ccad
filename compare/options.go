package compare

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Options says how a replay is compared. The zero value uses the defaults.
type Options struct {
	// Ignore names the paths that the comparison is blind to, and Forbid those
	// that a replay must not change. Patterns start at the repository's root,
	// ** crosses folders, and one that matches a folder matches all in it.
	Ignore, Forbid []string
	// Likeness with no threshold set means the default thresholds.
	Likeness Likeness
	// DriftBudget is in UTF-16 units. Zero means 30,000.
	DriftBudget int
	// Anchored says that each turn started from the recording's files.
	Anchored bool
	// Covered lists the turns that checks cover.
	Covered []int
}

// Likeness holds the thresholds for turns that no check covers.
type Likeness struct {
	// Advisory asks that likeness explain a trial and never fail it.
	Advisory bool `yaml:"advisory" json:"advisory"`
	// MinDone is the share of a turn's recorded work that a replay must do.
	MinDone float64 `yaml:"min_done" json:"min_done"`
	// A replay may destroy MaxDestroyed times as many words as the recording
	// did, and DestroyedSlack more.
	MaxDestroyed   float64 `yaml:"max_destroyed" json:"max_destroyed"`
	DestroyedSlack int     `yaml:"destroyed_slack" json:"destroyed_slack"`
}

// DefaultLikeness returns the default thresholds.
func DefaultLikeness() Likeness {
	return Likeness{MinDone: 0.45, MaxDestroyed: 3, DestroyedSlack: 250}
}

// Validate returns an error that names a threshold which is out of range.
func (l Likeness) Validate() error {
	switch {
	case !(l.MinDone >= 0 && l.MinDone <= 1):
		return fmt.Errorf("min_done is %v; give a share from 0 to 1", l.MinDone)
	case !(l.MaxDestroyed >= 1 && l.MaxDestroyed <= 1e6):
		return fmt.Errorf("max_destroyed is %v; give a multiple of what the recording destroyed, from 1 to 1000000", l.MaxDestroyed)
	case l.DestroyedSlack < 0:
		return fmt.Errorf("destroyed_slack is %d; give a number of words, 0 or more", l.DestroyedSlack)
	}
	return nil
}

func (o *Options) settle() error {
	if o.Likeness == (Likeness{Advisory: o.Likeness.Advisory}) {
		o.Likeness = DefaultLikeness()
	}
	if err := o.Likeness.Validate(); err != nil {
		return fmt.Errorf("likeness: %w", err)
	}
	for _, pattern := range slices.Concat(o.Ignore, o.Forbid) {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a path pattern; close each [ and {, or escape it with a backslash", pattern)
		}
	}
	return nil
}
