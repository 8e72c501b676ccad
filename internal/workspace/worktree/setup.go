package worktree

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// Setup prepares a tree before a trial, say by installing dependencies. It runs once,
// and later trees get a copy of what it left. The zero Setup does nothing.
type Setup struct {
	// Key tells setups apart: with equal keys and starting files, Run is taken to
	// do the same.
	Key string
	Run func(ctx context.Context, t *Tree) error
	// After is a setup that this one builds on, or nil.
	After *Setup
}

// An imageKey names what a setup leaves. The zero key is no setup.
type imageKey struct {
	start startKey
	setup string
}

func (s *Setup) key(o *origin) imageKey {
	if s == nil || s.Run == nil {
		return imageKey{}
	}
	return imageKey{o.key, s.After.key(o).setup + "\x00" + s.Key}
}

// setUp makes a tree what a setup leaves, and runs the setup if none has yet.
func (p *Pool) setUp(ctx context.Context, t *Tree, o *origin, setup *Setup) error {
	key := setup.key(o)
	if key == (imageKey{}) {
		return p.reset(ctx, t, o, nil, false)
	}
	slot := p.imageSlot(key)
	// Others wait for the one who runs it, and do not each pay for the same.
	var img *image
	select {
	case img = <-slot:
	case <-ctx.Done():
		return ctx.Err()
	}
	if img == nil {
		var err error
		img, err = p.makeImage(ctx, t, o, setup)
		if slot <- img; err != nil {
			return err
		}
	} else {
		slot <- img
	}
	return p.reset(ctx, t, o, img, false)
}

// imageSlot returns the channel that holds a key's image, which is nil until it is made.
func (p *Pool) imageSlot(key imageKey) chan *image {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.images[key] == nil {
		p.images[key] = make(chan *image, 1)
		p.images[key] <- nil
	}
	return p.images[key]
}

func (p *Pool) makeImage(ctx context.Context, t *Tree, o *origin, setup *Setup) (_ *image, err error) {
	if setup.After.key(o) == (imageKey{}) {
		err = p.reset(ctx, t, o, nil, true)
	} else {
		err = p.setUp(ctx, t, o, setup.After)
	}
	if err != nil {
		return nil, err
	}
	s := t.pooledTree
	into, err := p.storeFor(s.image)
	if err != nil {
		return nil, err
	}
	if err := setup.Run(ctx, t); err != nil {
		return nil, err
	}
	t.placed, s.image = nil, nil
	return s.capture(ctx, into)
}

// storeFor returns the store for a new image, which builds on base if that is not nil. Once
// a store is full, it and its images are let go, and setups run again as they are needed.
func (p *Pool) storeFor(base *image) (_ *store, err error) {
	if base != nil {
		return base.store, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.store != nil && p.store.used() > p.StoreLimit {
		// Its file is closed, and so deleted, once the last tree has moved on from it.
		p.store, p.images = nil, map[imageKey]chan *image{}
	}
	if p.store == nil {
		p.store, err = newStore(p.Dir())
	}
	return p.store, err
}

// unread is the time of last access that marks a file as not read since.
var unread = unix.NsecToTimespec(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano())

// age marks the starting files as unread, and moves their times out of the present
// second, ahead of setup. Python takes what setup compiled for current while a source
// keeps its size and second, as a quick edit would let it.
func (s *pooledTree) age(d *treeFiles) error {
	latest := time.Now().Add(-2 * time.Second).UnixNano()
	for path, it := range s.origin.files {
		if !plain(it.mode) {
			continue
		}
		var err error
		if s.stamps[path], err = d.setTimes(path, min(s.stamps[path].mtime, latest)); err != nil {
			return err
		}
	}
	return nil
}

// Opened returns the starting files, and those that Set placed, which a setup has read
// or replaced since it began or last asked. Where the file system notes no times of
// access, it returns only those that were replaced.
func (t *Tree) Opened() (paths []string, err error) {
	err = withFiles(t.Dir(), func(d *treeFiles) error {
		for _, files := range []map[string]item{t.pooledTree.origin.files, t.placed} {
			for path, it := range files {
				var now unix.Stat_t
				statErr := d.at("stat", path, func(parent int, name string) error { return unix.Fstatat(parent, name, &now, unix.AT_SYMLINK_NOFOLLOW) })
				if !plain(it.mode) || statErr != nil || now.Atim == unread {
					continue
				}
				if _, err := d.setTimes(path, now.Mtim.Nano()); err != nil {
					return err
				}
				paths = append(paths, path)
			}
		}
		return nil
	})
	slices.Sort(paths)
	return paths, err
}
