package runner

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"replaybench/runner/internal/engine"
)

// A crew does pieces of work side by side. After a fatal error it starts no more,
// and lets those under way end, since they are paid for.
type crew struct {
	jobs    errgroup.Group
	stopped atomic.Bool
}

func newCrew(size int) *crew {
	c := &crew{}
	c.jobs.SetLimit(size)
	return c
}

// start waits for a free hand, and has it do work. Any error but a fatal one is for work itself to report.
func (c *crew) start(ctx context.Context, work func() error) {
	c.jobs.Go(func() (fatal error) {
		if going := ctx.Err() == nil && !c.stopped.Load(); going {
			if err := work(); engine.IsFatal(err) {
				c.stopped.Store(true)
				fatal = err
			}
		}
		return fatal
	})
}

// wait returns the first fatal error, once all work has ended.
func (c *crew) wait() error { return c.jobs.Wait() }
