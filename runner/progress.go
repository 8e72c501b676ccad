package runner

import (
	"sync"

	"replaybench/runner/record"
)

// Progress is how a run stands.
type Progress struct {
	// Stage is empty while trials run. Otherwise it says what is done to each of the
	// things that are counted: "reviewed", "judged" or "tried".
	Stage string
	// Ended is the trial that has just ended, or nil. In another stage, Note says
	// what has just ended and how.
	Ended *record.Trial
	Note  string
	// Done, Running and Waiting count trials. More may be drawn as these end.
	Done, Running, Waiting int
}

// A counter reports the progress of a stage whose size is known. It is safe for concurrent use.
type counter struct {
	report func(Progress)
	mu     sync.Mutex
	now    Progress
}

func newCounter(o Options, stage string, total int) *counter {
	return &counter{report: o.Progress, now: Progress{Stage: stage, Waiting: total}}
}

// start counts one piece of work as running, until done is called.
func (c *counter) start() (done func(note string)) {
	step := func(waiting, running, done int, note string) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.now.Waiting, c.now.Running, c.now.Done, c.now.Note = c.now.Waiting+waiting, c.now.Running+running, c.now.Done+done, note
		c.report(c.now)
	}
	step(-1, 1, 0, "")
	return func(note string) { step(0, -1, 1, note) }
}
