package trial

import (
	"bytes"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/workspace"
)

// A Stretch is the turns from First to Last, which a model works through on its own files.
type Stretch struct{ First, Last int }

// Stretches returns those of a replay: one, or in anchored mode one for each known
// tree of the recording.
func (c *Case) Stretches() (stretches []Stretch) {
	for _, s := range c.cut() {
		stretches = append(stretches, Stretch{s.first, s.last})
	}
	return stretches
}

// Whole returns all the turns that the fixture has to replay, whichever the suite starts at.
func (c *Case) Whole() Stretch { return Stretch{c.fixture.ReplayFrom, len(c.turns)} }

// Changes reports whether the recording may have changed a file in a stretch.
func (c *Case) Changes(s Stretch) bool {
	return !c.after(s.Last).Known() || !bytes.Equal(c.after(s.First-1).Diff, c.after(s.Last).Diff)
}

// A Task is all that a model is given for a stretch: what it is sent, and its files.
type Task struct {
	Stretch
	// Earlier is the conversation before the stretch, or "".
	Earlier string
	// Prompts has one text for each turn, with what the user did ahead of it.
	Prompts []string
	Images  []session.Image
	// Before leads from the recipe's starting files to the task's.
	Recipe workspace.Recipe
	Before []byte
}

// Task returns a stretch's task, and the files that the recording left after it.
func (c *Case) Task(s Stretch) (Task, fixtures.Tree) {
	task := Task{Stretch: s, Recipe: c.recipe(nil), Before: c.after(s.First - 1).Diff}
	turns := answer(c.turns[s.First-1 : s.Last])
	h := recordedHistory(c.fixture.Session, turns[0].ID)
	task.Images = slices.Clone(h.images)
	for i, turn := range turns {
		var said []string
		for _, e := range turns.between(turn.Number) {
			if i > 0 && e.Kind == session.KindAside {
				said = append(said, h.localize(e.Text))
			} else if i > 0 && e.Kind == session.KindApproval {
				said = append(said, h.localize(approved(e.Text)))
			}
		}
		if h.add(session.Event{Kind: session.KindPrompt, Text: turn.Prompt, Inputs: turns.inputs(turn.Number)}); i == 0 {
			task.Earlier = strings.TrimSpace(strings.TrimSuffix(h.freshPrompt(c.suite.Settings.Limits.Context), h.prompt()))
		}
		task.Prompts = append(task.Prompts, strings.Join(append(said, h.prompt()), "\n\n"))
		task.Images = append(task.Images, turn.Images...)
	}
	return task, c.after(s.Last)
}

// MinedChecks says of each check, in the order that they run, whether import found it.
func (c *Case) MinedChecks() []bool {
	return slices.Concat(c.fixture.MinedChecks(), make([]bool, len(c.suite.Settings.Checks)))
}
