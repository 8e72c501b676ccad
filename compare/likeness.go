package compare

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"replaybench/compare/internal/sparse"
	"replaybench/compare/internal/work"
	"replaybench/fixtures"
	"replaybench/internal/words"
)

// A grade is what likeness makes of a span.
type grade struct {
	// asked says that the recording did work here which the replay owes.
	asked  bool
	done   float64
	unlike string
}

// A grader grades each span alone, unless it has the ends of a free replay.
type grader struct {
	*comparison
	recordedEnd, replayedEnd *sparse.Tree
	// recordedLoss is what the recording destroyed in all its turns, in words.
	recordedLoss int
}

func (c *comparison) newGrader(spans []span) *grader {
	g := &grader{comparison: c}
	end := lastKnown(c.recorded, len(c.original))
	if c.Anchored || len(spans) == 0 || len(spans) == 1 && spans[0].to == end {
		return g
	}
	g.recordedEnd, g.replayedEnd = c.recorded[end], c.replayed[lastKnown(c.replayed, c.last)]
	for _, s := range spans {
		g.recordedLoss += s.recorded.work.Loss().Words
	}
	g.recordedLoss += c.meter.Between(spans[len(spans)-1].recorded.after, g.recordedEnd).Loss().Words
	return g
}

func (g *grader) free() bool { return g.recordedEnd != nil }

func (g *grader) grade(s span) grade {
	result := grade{done: 1, unlike: g.damage(s)}
	asked, offered := g.owed(s), s.replayed.work
	if result.asked = len(asked) > 0; !result.asked {
		return result
	}
	if result.done = g.meter.Done(asked, offered); result.done < g.Likeness.MinDone && g.free() {
		result.done = max(result.done, g.doneInAnyTurn(s, asked))
	}
	if result.done < g.Likeness.MinDone && result.unlike == "" {
		result.unlike = g.shortfall(asked, offered, result.done)
	}
	return result
}

// owed returns the recorded work that the replay is graded on.
func (g *grader) owed(s span) work.Work {
	owed := s.recorded.work
	if !g.free() {
		return owed.Core()
	}
	from := func(to *sparse.Tree) work.Work { return g.meter.Within(owed, s.recorded.before, to) }
	// What the recording later undid is not owed.
	if s.recorded.after != g.recordedEnd {
		owed = owed.Common(from(g.recordedEnd))
	}
	// Nor is the undoing of earlier work that the replay never did.
	owed = owed.Core()
	if neverDone := from(s.replayed.before); len(neverDone) > 0 {
		owed = owed.Without(neverDone.Common(from(g.recordedStart())))
	}
	return owed
}

// doneInAnyTurn credits work that the replay did earlier or later than the
// recording, as far as the recording's other turns do not explain it.
func (g *grader) doneInAnyTurn(s span, asked work.Work) float64 {
	return g.meter.DoneAmong(asked,
		g.meter.Between(g.replayed[g.first-1], g.replayedEnd),
		g.meter.Between(g.recordedStart(), s.recorded.before),
		g.meter.Between(s.recorded.after, g.recordedEnd))
}

// shortfall says in what way the offered work falls short.
func (g *grader) shortfall(asked, offered work.Work, done float64) string {
	missed := asked.Where(func(p work.Piece) bool { return !offered.Touches(p.Path) })
	if 2*missed.Size() <= asked.Size() {
		return fmt.Sprintf("does about %d%% of the recorded work in %s", int(100*done), words.List(largestFirst(asked), 2))
	}
	never := "never edits " + words.List(largestFirst(missed), 2)
	astray := offered.Where(func(p work.Piece) bool { return p.Role == missed[0].Role && !asked.Touches(p.Path) })
	if len(astray) > 0 {
		return fmt.Sprintf("%s; edits %s instead", never, words.List(largestFirst(astray), 2))
	}
	return never
}

func largestFirst(w work.Work) []string {
	sizes := map[string]int{}
	for _, p := range w {
		sizes[p.Path] += p.Size()
	}
	paths := w.Paths()
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	return paths
}

// damage says how the replay destroyed far more than the recording, if it did.
func (g *grader) damage(s span) string {
	replayed, leeway := s.replayed.work, 1.0
	if g.estimated(s) {
		// An estimate lacks what shell commands did to the files that they name.
		replayed, leeway = replayed.Where(func(p work.Piece) bool { return !g.commandNames(s, p.Path) }), 2
	}
	if replayed.Size() <= g.Likeness.DestroyedSlack && !slices.ContainsFunc(replayed, isDeletion) {
		return ""
	}
	// What the recording destroyed too is no damage, and excuses no other.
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

func (c *comparison) estimated(s span) bool {
	return c.original[s.to-1].After.Trust == fixtures.Estimated
}

// commandNames reports whether a recorded command that removes or moves files
// names this one, or a folder that holds it.
func (c *comparison) commandNames(s span, file string) bool {
	for _, turn := range c.original[s.from-1 : s.to] {
		for _, call := range turn.Calls {
			fields := strings.Fields(call.Command)
			if !slices.Contains(fields, "rm") && !slices.Contains(fields, "mv") {
				continue
			}
			for _, field := range fields {
				if named := path.Clean(strings.Trim(field, `"';`)); named == file || strings.HasPrefix(file, named+"/") || strings.HasSuffix(named, "/"+file) {
					return true
				}
			}
		}
	}
	return false
}
