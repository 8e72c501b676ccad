package worktree

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"replaybench/internal/gitrepo"
	"replaybench/internal/patch"
)

// A batch is the missing files whose content belongs to one pack.
type batch struct {
	pack    pack
	donor   *pack // an untouched pack on disk that probably holds most of the content
	paths   []string
	written map[string]stamp
}

// fill writes what sweep left missing, and then the index. Each file gets the
// present time: an older one could make a stale build look up to date.
func (s *slot) fill(ctx context.Context, d *disk, previous *origin) error {
	batches, err := s.makeFolders(d, previous)
	if err != nil {
		return err
	}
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
	if err := s.removeStalePacks(d, previous); err != nil {
		return err
	}
	if s.layout[indexPath].bySetup {
		return nil
	}
	_, err = d.create(indexPath, item{mode: patch.Regular}, s.encodeIndex())
	return err
}

// makeFolders creates the missing folders, and sorts the missing files into batches.
func (s *slot) makeFolders(d *disk, previous *origin) (map[int]*batch, error) {
	packs := s.origin.packs
	var missing []string
	for path := range s.layout {
		if _, present := s.stamps[path]; !present && path != "." {
			missing = append(missing, path)
		}
	}
	slices.Sort(missing)
	batches := map[int]*batch{}
	for _, path := range missing {
		it := s.layout[path]
		if it.folder() {
			if err := d.mkdir(path); err != nil {
				return nil, err
			}
			s.stamps[path] = stamp{}
			s.wantPerm(d, path, s.folderPerm, it)
			continue
		}
		i := packOf(it.id, len(packs))
		if it.id.IsZero() {
			i = slices.IndexFunc(packs, func(p pack) bool { return path == p.dataPath || path == p.indexPath })
		}
		if batches[i] == nil {
			batches[i] = &batch{pack: packs[i], written: map[string]stamp{}}
			if previous != nil && i < len(previous.packs) && s.stamps[previous.packs[i].dataPath] != (stamp{}) &&
				!s.layout[previous.packs[i].dataPath].bySetup {
				batches[i].donor = &previous.packs[i]
			}
		}
		batches[i].paths = append(batches[i].paths, path)
	}
	return batches, nil
}

func (s *slot) write(ctx context.Context, d *disk, b *batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var ids []plumbing.Hash
	repack := false
	for _, path := range b.paths {
		if it := s.layout[path]; it.id.IsZero() {
			repack = true
		} else if !it.bySetup {
			ids = append(ids, it.id)
		}
	}
	if repack {
		ids = append(ids, b.pack.ids...)
	}
	objects, err := s.gather(d, b.donor, ids)
	if err != nil {
		return err
	}
	packFiles := map[string][]byte{}
	if repack {
		if packFiles[b.pack.dataPath], packFiles[b.pack.indexPath], err = b.pack.encode(objects); err != nil {
			return err
		}
	}
	for _, path := range b.paths {
		it := s.layout[path]
		data := objects[it.id].Data
		if it.bySetup {
			data = s.saved[it.id]
		} else if it.id.IsZero() {
			data = packFiles[path]
		}
		if b.written[path], err = d.create(path, it, data); err != nil {
			return err
		}
	}
	return nil
}

// gather reads objects from the donor, which is far cheaper, and the rest from
// the origin.
func (s *slot) gather(d *disk, donor *pack, ids []plumbing.Hash) (map[plumbing.Hash]gitrepo.Object, error) {
	objects := map[plumbing.Hash]gitrepo.Object{}
	onDisk := func(id plumbing.Hash) bool {
		_, inMemory := s.origin.objects[id]
		return !inMemory
	}
	if donor != nil && slices.ContainsFunc(ids, onDisk) {
		st := s.stamps[donor.dataPath]
		data, err := d.read(donor.dataPath, st)
		if err != nil {
			return nil, err
		}
		if after, _ := d.stamp(donor.dataPath); after == st {
			donor.decode(data, objects)
		}
	}
	var rest []plumbing.Hash
	for _, id := range ids {
		if _, found := objects[id]; !found {
			objects[id] = gitrepo.Object{}
			rest = append(rest, id)
		}
	}
	loaded, err := s.origin.load(rest...)
	maps.Copy(objects, loaded)
	return objects, err
}

func (s *slot) removeStalePacks(d *disk, previous *origin) error {
	if previous == nil {
		return nil
	}
	for _, p := range previous.packs {
		for _, path := range []string{p.dataPath, p.indexPath} {
			if _, present := s.stamps[path]; present && s.layout[path].mode == 0 {
				delete(s.stamps, path)
				if err := d.remove(path); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
