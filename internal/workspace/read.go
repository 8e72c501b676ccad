package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"replaybench/internal/git/patch"
	"replaybench/internal/redact"
	"replaybench/internal/workspace/worktree"
)

// Between returns what changes from one set of files to another, and a diff from the
// recipe's base to the first set. Both sets are diffs from its starting files.
// All three diffs may be a run's stored copies, with their secrets masked.
func (w *Workspace) Between(r Recipe, before, after []byte) (start []byte, changes []patch.Change, err error) {
	base := layer{read: func(path string) (*patch.File, error) { return w.repos[r.Repo].File(r.Base, path) }}
	started, err := base.with(r.Start)
	if err != nil {
		return nil, nil, fmt.Errorf("the starting files cannot be made: %w", err)
	}
	from, err := started.with(before)
	if err != nil {
		return nil, nil, err
	}
	to, err := started.with(after)
	if err != nil {
		return nil, nil, err
	}
	first, err := base.changesTo(from)
	if err != nil {
		return nil, nil, err
	}
	changes, err = from.changesTo(to)
	return patch.Format(first), changes, err
}

// A layer is a commit's files, with some of them changed.
type layer struct {
	read    func(path string) (*patch.File, error)
	changed map[string]*patch.File
}

func (l layer) file(path string) (*patch.File, error) {
	if file, changed := l.changed[path]; changed {
		return file, nil
	}
	return l.read(path)
}

func (l layer) with(diff []byte) (layer, error) {
	changes, err := patch.ApplyMasked(diff, l.file, redact.Masked)
	next := layer{l.read, map[string]*patch.File{}}
	maps.Copy(next.changed, l.changed)
	for _, c := range changes {
		next.changed[c.Path] = c.New
	}
	return next, err
}

func (l layer) changesTo(other layer) (changes []patch.Change, err error) {
	paths := map[string]*patch.File{}
	maps.Copy(paths, l.changed)
	maps.Copy(paths, other.changed)
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		c := patch.Change{Path: path}
		if c.Old, err = l.file(path); err != nil {
			return nil, err
		}
		if c.New, err = other.file(path); err != nil {
			return nil, err
		}
		if !c.Old.Equal(c.New) {
			changes = append(changes, c)
		}
	}
	return changes, nil
}

// Mix returns the diff, from the starting files, of one set of files with some paths
// taken from another.
func (w *Workspace) Mix(r Recipe, files, other []byte, take func(path string) bool) ([]byte, error) {
	_, ours, err := w.Between(r, nil, files)
	if err != nil {
		return nil, err
	}
	_, theirs, err := w.Between(r, nil, other)
	ours = slices.DeleteFunc(ours, func(c patch.Change) bool { return take(c.Path) })
	theirs = slices.DeleteFunc(theirs, func(c patch.Change) bool { return !take(c.Path) })
	return patch.Format(slices.Concat(ours, theirs)), err
}

// AcquireBare returns a checkout of the starting files for someone who only reads: it
// has had no setup, and has no overlay.
func (w *Workspace) AcquireBare(ctx context.Context, r Recipe) (*Checkout, error) {
	start, err := w.startOf(r)
	if err != nil {
		return nil, err
	}
	b := w.newCheckout(r)
	if b.Tree, err = w.bare.Acquire(ctx, start, worktree.Setup{}); err != nil {
		return nil, err
	}
	return b, nil
}
