// Package worktree gives each trial a private git repository that holds the
// starting commit and nothing else.
//
// Trees are pooled. A tree remembers how the file system described each file
// when it was written, so the next trial pays only for what differs. Git is
// never run in a tree and nothing that a trial left in .git is read.
package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
)

// ErrClosed is returned for a closed pool or a released tree.
var ErrClosed = errors.New("the work tree is no longer available")

// A Pool lends out a bounded number of trees. It is safe for concurrent use.
type Pool struct {
	folder  *os.File      // locked while the pool is open
	permits chan struct{} // one for each tree on loan
	closing chan struct{}
	close   func() error

	mu    sync.Mutex
	free  []*pooledTree // longest idle first
	count int           // trees free or on loan
}

// NewPool makes a pool of at most size trees in a new folder under root, and
// clears the folders that killed runs left there.
func NewPool(root string, size int) (*Pool, error) {
	if size < 1 {
		return nil, fmt.Errorf("a pool needs at least one work tree, not %d", size)
	}
	folder, err := claimFolder(root)
	if err != nil {
		return nil, fmt.Errorf("making a folder for work trees in %s: %w", root, err)
	}
	p := &Pool{folder: folder, permits: make(chan struct{}, size), closing: make(chan struct{})}
	p.close = sync.OnceValue(func() error {
		close(p.closing)
		return errors.Join(removeAll(p.Dir()), folder.Close())
	})
	return p, nil
}

// Dir returns the folder that holds every tree of the pool, with symlinks
// resolved. A sandbox must hide it, but for the trial's own folders.
func (p *Pool) Dir() string { return p.folder.Name() }

// Close deletes every tree. Release them first.
func (p *Pool) Close() error { return p.close() }

// Acquire returns a tree that holds the starting files as setup leaves them,
// waiting for one if all are on loan. An error from Setup.Run is returned as it is.
func (p *Pool) Acquire(ctx context.Context, from Start, setup Setup) (*Tree, error) {
	select {
	case p.permits <- struct{}{}:
	case <-p.closing:
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	t := &Tree{pool: p}
	if err := p.prepare(ctx, t, from, setup); err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

func (p *Pool) prepare(ctx context.Context, t *Tree, from Start, setup Setup) error {
	select {
	case <-p.closing:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	default:
	}
	o, err := p.originOf(from)
	if err != nil {
		return err
	}
	for {
		if t.pooledTree, err = p.take(o, setup.id()); err != nil {
			return err
		}
		reused := t.pooledTree.origin != nil
		if err = t.pooledTree.reset(ctx, o, setup.id()); err == nil {
			break
		}
		// A trial may leave what cannot be removed, such as another user's files.
		p.discard(t.pooledTree)
		if t.pooledTree = nil; !reused || ctx.Err() != nil {
			return fmt.Errorf("preparing a work tree: %w", err)
		}
	}
	if t.pooledTree.setup == setup.id() {
		return nil
	}
	return t.pooledTree.runSetup(ctx, setup, t)
}

// originOf reuses the work of resolving a Start while a free tree has it.
func (p *Pool) originOf(from Start) (*origin, error) {
	if from.Base != "" {
		var err error
		if from.Base, err = from.Repo.Resolve(from.Base); err != nil {
			return nil, err
		}
	}
	key := from.key()
	p.mu.Lock()
	for _, s := range p.free {
		if o := s.origin; o.key == key {
			p.mu.Unlock()
			return o, nil
		}
	}
	p.mu.Unlock()
	return newOrigin(from, key)
}

// take picks a tree: one that is ready, else one with no setup to lose, else a
// new one, else the longest idle.
func (p *Pool) take(o *origin, setup string) (*pooledTree, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.free, func(s *pooledTree) bool { return s.origin.commit == o.commit && s.setup == setup })
	if i < 0 {
		i = slices.IndexFunc(p.free, func(s *pooledTree) bool { return s.setup == "" })
	}
	if i < 0 && p.count < cap(p.permits) {
		s, err := newPooledTree(p.Dir())
		if err != nil {
			return nil, fmt.Errorf("making a work tree: %w", err)
		}
		p.count++
		return s, nil
	}
	i = max(i, 0)
	s := p.free[i]
	p.free = slices.Delete(p.free, i, i+1)
	return s, nil
}

func (p *Pool) discard(s *pooledTree) {
	_ = removeAll(s.folder) // Close tries again and reports
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count--
}

func (p *Pool) giveBack(s *pooledTree) {
	if s != nil {
		p.mu.Lock()
		p.free = append(p.free, s)
		p.mu.Unlock()
	}
	<-p.permits
}
