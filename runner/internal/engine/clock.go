package engine

import (
	"context"
	"sync"
	"time"
)

// A Clock is a time limit that stands still while the wait is not the model's
// doing, as during a rate limit or an outage.
type Clock struct {
	limit  time.Duration
	mu     sync.Mutex
	timer  *time.Timer
	left   time.Duration // as of since, or now while paused
	since  time.Time
	pauses int
	// charged holds the stretches that Charge has counted, in order and apart.
	charged []stretch
	expire  func()
	cancel  context.CancelCauseFunc
}

type stretch struct{ from, to time.Time }

// StartClock returns a context that ends with a *Failure as its cause once the
// limit is used up. The caller must call Stop.
func StartClock(ctx context.Context, limit time.Duration) (context.Context, *Clock) {
	ctx, cancel := context.WithCancelCause(ctx)
	c := &Clock{limit: limit, left: limit, since: time.Now(), cancel: cancel}
	c.expire = func() { cancel(Failf("hit the time limit of %s", limit)) }
	c.timer = time.AfterFunc(limit, c.expire)
	return ctx, c
}

// Pause stops the clock until resume is called. Pauses may overlap.
func (c *Clock) Pause() (resume func()) {
	c.adjust(func() { c.pauses++ })
	return sync.OnceFunc(func() { c.adjust(func() { c.pauses-- }) })
}

// Charge counts the last d of a pause after all. No moment counts twice, so
// sub-agents that work side by side use no more time than passes.
func (c *Clock) Charge(d time.Duration) {
	c.adjust(func() {
		whole := stretch{c.since.Add(-d), c.since}
		for n := len(c.charged); n > 0 && c.charged[n-1].to.After(whole.from); n-- {
			last := c.charged[n-1]
			if last.from.Before(whole.from) {
				whole.from = last.from
			}
			c.left, c.charged = c.left+last.to.Sub(last.from), c.charged[:n-1]
		}
		c.left, c.charged = c.left-whole.to.Sub(whole.from), append(c.charged, whole)
	})
}

// Limit returns the whole time limit.
func (c *Clock) Limit() time.Duration { return c.limit }

// Left returns how much of the limit remains.
func (c *Clock) Left() (left time.Duration) {
	c.adjust(func() { left = c.left })
	return left
}

// Stop ends the clock's context.
func (c *Clock) Stop() {
	c.Pause()
	c.cancel(nil)
}

func (c *Clock) adjust(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.pauses == 0 {
		c.left -= now.Sub(c.since)
	}
	c.since = now
	change()
	c.timer.Stop()
	switch {
	case c.left <= 0:
		c.expire()
	case c.pauses == 0:
		c.timer.Reset(c.left)
	}
}
