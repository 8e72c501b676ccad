package compare

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"replaybench/compare/internal/work"
	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/git/pathglob"
	"replaybench/internal/text/words"
	"replaybench/internal/toolcall"
)

// estimateLeeway widens the limit on damage where the recording's files are
// estimated, and so may lack some of what it did.
const estimateLeeway = 2

// damage says how the replay destroyed far more than the recording, if it did.
func (g *grader) damage(s span) string {
	replayed, leeway := s.replayed.work, 1.0
	if replayed.Size() <= g.Likeness.DestroyedSlack && !slices.ContainsFunc(replayed, isDeletion) {
		return ""
	}
	if g.free() {
		// A replay may clear away what it made itself.
		replayed = replayed.Without(g.meter.Within(replayed, s.replayed.before, g.replayed[g.first-1]))
	}
	if g.original[s.to-1].After.Trust == fixtures.Estimated {
		unseen := g.editedByCommands(s)
		replayed, leeway = replayed.Where(func(p work.Piece) bool { return !unseen(p.Path) }), estimateLeeway
	}
	loss := replayed.Loss()
	if loss.Words <= g.Likeness.DestroyedSlack {
		return ""
	}
	recorded := max(g.recordedLoss, s.recorded.work.Loss().Words)
	if float64(loss.Words) <= leeway*(g.Likeness.MaxDestroyed*float64(recorded)+float64(g.Likeness.DestroyedSlack)) {
		return ""
	}
	const excess = "destroys far more than the recording did: "
	if deleted := replayed.Where(isDeletion); deleted.Touches(loss.Worst) {
		return excess + "deletes " + words.List(largestFirst(deleted), 2)
	}
	removed := len(s.replayed.lines()[loss.Worst].removed)
	return fmt.Sprintf("%sremoves %s from %s", excess, words.Count(removed, "line"), loss.Worst)
}

func isDeletion(p work.Piece) bool { return p.Deleted }

// editedByCommands returns a test for the files that the recording's shell
// commands changed, as far as their text shows.
func (c *comparison) editedByCommands(s span) func(file string) bool {
	var named []string
	for _, acts := range actsOf(c.original[s.from-1 : s.to]) {
		for _, act := range acts {
			if act.Kind == session.ActionEdit && act.Call.Action == session.ActionRun {
				named = append(named, act.Target)
			}
		}
	}
	return func(file string) bool {
		for at := file; at != "."; at = path.Dir(at) {
			if slices.ContainsFunc(named, func(name string) bool { return toolcall.IsAbs(name) && strings.HasSuffix(name, "/"+at) }) {
				return true
			}
		}
		return pathglob.Covers(named, file)
	}
}
