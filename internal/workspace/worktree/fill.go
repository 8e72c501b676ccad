package worktree

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// fill writes what sweep left missing, but for the index. Each file gets the
// present time: an older one could make a stale build look up to date.
func (s *slot) fill(ctx context.Context, d *disk, previous *origin) error {
	batches, err := s.makeFolders(d, previous)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	// The index will need this, and can have it made while the files are written.
	group.Go(func() error {
		s.origin.sorted()
		return nil
	})
	for _, job := range jobs(batches) {
		group.Go(func() error { return s.writeJob(ctx, d, job) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, b := range batches {
		maps.Copy(s.stamps, b.written)
		for _, old := range b.replaces {
			delete(s.stamps, old)
		}
	}
	return s.removeStalePacks(d, previous)
}

// put writes a file, over an outdated one at its path or else over the file at
// old, if there is either.
func (s *slot) put(d *disk, old, path string, it item, data []byte) (stamp, error) {
	if s.outdated[path] {
		old = path
	}
	if old == "" {
		return d.create(path, it, data)
	}
	return d.recycle(old, path, it, data)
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
		i := packOf(path, len(packs))
		if it.id.IsZero() {
			i = slices.IndexFunc(packs, func(p pack) bool { return path == p.dataPath || path == p.indexPath })
		}
		if batches[i] == nil {
			batches[i] = s.newBatch(i, previous)
		}
		batches[i].paths = append(batches[i].paths, path)
		batches[i].repack = batches[i].repack || it.id.IsZero()
	}
	return batches, nil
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
