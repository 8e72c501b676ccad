package worktree

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"replaybench/internal/git"
)

// A batch is missing files whose content is read from the repository together.
type batch struct {
	paths []string
	// packs are those whose files are among the paths.
	packs   []pack
	written map[string]stamp
}

// fill writes the missing files that are not setup's, but for the index. A file with
// no time of its own gets the present: an older one could make a stale build look up to date.
func (s *pooledTree) fill(ctx context.Context, d *treeFiles) error {
	batches := s.batches()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, b := range batches {
		group.Go(func() error { return s.write(ctx, d, b) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, b := range batches {
		maps.Copy(s.stamps, b.written)
	}
	return nil
}

// batches sorts the missing files. A file goes with the pack that holds its content,
// which is then read only once.
func (s *pooledTree) batches() (batches []*batch) {
	packs := s.origin.packs
	byPack, repack := make([][]string, len(packs)), make([]bool, len(packs))
	for _, path := range s.missing() {
		i := packOf(path, len(packs))
		if s.layout[path].id.IsZero() {
			i = slices.IndexFunc(packs, func(p pack) bool { return path == p.dataPath || path == p.indexPath })
			repack[i] = true
		}
		byPack[i] = append(byPack[i], path)
	}
	objects := 0
	for i, paths := range byPack {
		if batches == nil || objects > git.BulkRead {
			batches, objects = append(batches, &batch{written: map[string]stamp{}}), 0
		}
		b := batches[len(batches)-1]
		if b.paths = append(b.paths, paths...); repack[i] {
			b.packs, objects = append(b.packs, packs[i]), objects+len(packs[i].ids)
		}
	}
	return batches
}

func (s *pooledTree) write(ctx context.Context, d *treeFiles, b *batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ids := map[plumbing.Hash]bool{}
	for _, path := range b.paths {
		if it := s.layout[path]; !it.id.IsZero() && s.origin.elsewhere[it.id] == nil {
			ids[it.id] = true
		}
	}
	for _, p := range b.packs {
		for _, id := range p.ids {
			ids[id] = true
		}
	}
	objects, err := s.origin.load(slices.Collect(maps.Keys(ids))...)
	if err != nil {
		return err
	}
	packFiles := map[string][]byte{}
	for _, p := range b.packs {
		if packFiles[p.dataPath], packFiles[p.indexPath], err = p.encode(objects); err != nil {
			return err
		}
	}
	for _, path := range b.paths {
		it := s.layout[path]
		data := objects[it.id].Data
		// These can be large, so they are read one at a time.
		if read := s.origin.elsewhere[it.id]; read != nil {
			if data, err = read(); err != nil {
				return err
			}
		} else if it.id.IsZero() {
			data = packFiles[path]
		}
		if b.written[path], err = d.create(path, it, data); err != nil {
			return err
		}
	}
	return nil
}
