package provider

import (
	"context"
	"sync"
	"time"
)

// A Gate slows all requests to one provider together. After a rate limit none
// starts until the wait is over, and then half as many run at once; each
// success widens the gate again. The zero value is open.
type Gate struct {
	mu     sync.Mutex
	until  time.Time
	inside int
	// width is how many requests may be inside, or 0 for any number.
	width int
	// changed is closed when a request leaves.
	changed chan struct{}
}

// Enter waits for the request's turn. Unless it fails, Leave must follow.
func (g *Gate) Enter(ctx context.Context) error {
	for {
		g.mu.Lock()
		wait := time.Until(g.until)
		if wait <= 0 && (g.width == 0 || g.inside < g.width) {
			g.inside++
			g.mu.Unlock()
			return nil
		}
		if g.changed == nil {
			g.changed = make(chan struct{})
		}
		changed := g.changed
		g.mu.Unlock()
		var over <-chan time.Time
		if wait > 0 {
			over = time.After(wait)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changed:
		case <-over:
		}
	}
}

// Leave ends a request. A positive wait reports that it met a rate limit.
func (g *Gate) Leave(wait time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	now := time.Now()
	switch {
	// Requests that were sent together are refused together: that is one limit.
	case wait > 0 && !now.Before(g.until):
		g.width = max(g.inside/2, 1)
	case wait == 0 && g.width > 0:
		g.width++
	}
	if until := now.Add(wait); wait > 0 && until.After(g.until) {
		g.until = until
	}
	g.inside--
	if g.changed != nil {
		close(g.changed)
		g.changed = nil
	}
}
