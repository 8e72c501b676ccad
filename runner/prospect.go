package runner

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"replaybench/fixtures"
	"replaybench/internal/git/patch"
	"replaybench/runner/internal/trial"
	"replaybench/suites"
)

// A Cause is the kind of reason that a case is left out for.
type Cause string

// The causes that are known without running anything.
const (
	ExcludedBySuite Cause = "excluded"
	// Broken cases keep their suite from running, until they are mended or excluded.
	Broken   Cause = "broken"
	NotFair  Cause = "unfair"
	NoChange Cause = "no_change"
	// Ungraded cases have nothing that could fail a model which does nothing.
	Ungraded Cause = "ungraded"
	// TooShort cases end before the turn that the suite starts at.
	TooShort Cause = "too_short"
)

// A prospect is a case, with all that is known of it without running anything. Runs,
// samples and lists all go by it, so they agree on what is left out.
type prospect struct {
	suites.Case
	suite *suites.Suite
	// judgeDigest is empty if the suite has no judge.
	judgeDigest string
	// prepared is nil if the case cannot be replayed.
	prepared *trial.Case
	// cause and reason are empty unless it is left out. err is set if it is Broken.
	cause  Cause
	reason string
	err    error
}

func (c prospect) key() caseKey { return caseKey{c.suite.Name, c.Name} }

func (c prospect) examination() examination {
	return examination{Case: c.prepared, fixture: c.Fixture, judgeDigest: c.judgeDigest}
}

// survey returns the prospect of each case, in the suites' order.
func survey(all []*suites.Suite) (prospects []prospect) {
	for _, s := range all {
		digest := judgeDigest(s)
		for _, c := range s.Cases {
			prospects = append(prospects, prospect{Case: c, suite: s, judgeDigest: digest})
		}
	}
	inParallel(len(prospects), func(i int) { prospects[i].foresee() })
	return prospects
}

func inParallel(count int, work func(i int)) {
	var jobs errgroup.Group
	jobs.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		jobs.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = jobs.Wait() // No work fails.
}

func (c *prospect) foresee() {
	if c.prepared, c.err = trial.NewCase(c.suite, c.Fixture); c.err != nil {
		c.err = fmt.Errorf("%s: %w", c.suite.Path, c.err)
	} else if c.prepared != nil && c.judgeDigest != "" {
		c.err = checkQuotes(c.prepared, c.Review)
	}
	switch reason := unfair(c.CurrentReview()); {
	case c.err != nil:
		c.cause, c.reason = Broken, c.err.Error()
	case c.prepared == nil:
		c.cause, c.reason = TooShort, fmt.Sprintf("it ends before turn %d", c.suite.Settings.FromTurn)
	case reason != "":
		c.cause, c.reason = NotFair, reason
	default:
		c.cause, c.reason = c.ungraded()
	}
}

// ungraded says why nothing can grade the case, if that is sure. Whether a check
// can is otherwise known only once it has run.
func (c prospect) ungraded() (Cause, string) {
	cause, turns := Ungraded, c.prepared.Replayed()
	changes := slices.ContainsFunc(turns, func(t fixtures.Turn) bool {
		return c.prepared.Changes(trial.Stretch{First: turns[0].Number, Last: t.Number})
	})
	if !changes {
		cause = NoChange
	}
	switch {
	case changes && c.prepared.HasChecks():
	case c.judgeDigest == "":
		if !changes || c.prepared.Ungraded() {
			return cause, trial.ErrUngraded.Error()
		}
	default:
		if standing := c.examination().committedStanding(); standing.State == Failed {
			return cause, leftOutFor(standing.Summary, "")
		} else if !changes {
			return cause, leftOutFor("its replayed turns change no file", "")
		}
	}
	return "", ""
}

// A Size measures a diff. A binary file counts as a file, with no lines.
type Size struct {
	Files   int `json:"files"`
	Added   int `json:"lines_added"`
	Removed int `json:"lines_removed"`
}

// sizeOf measures a fixture's recorded diff. It is nil if there is none.
func sizeOf(f *fixtures.Fixture) *Size {
	entries, err := patch.Entries(f.Final.Diff)
	if err != nil || !f.Final.Known() {
		return nil
	}
	size := &Size{Files: len(entries)}
	for _, entry := range entries {
		for _, hunk := range entry.TextFragments {
			size.Added, size.Removed = size.Added+int(hunk.LinesAdded), size.Removed+int(hunk.LinesDeleted)
		}
	}
	return size
}

// dateOf returns when some turns began. It is zero if their log has no times.
func dateOf(turns []fixtures.Turn) time.Time {
	for _, turn := range turns {
		if !turn.Start.IsZero() {
			return turn.Start
		}
	}
	return time.Time{}
}
