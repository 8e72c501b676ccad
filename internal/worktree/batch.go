package worktree

import (
	"context"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/internal/gitrepo"
)

// A batch is the missing files whose content belongs to one pack.
type batch struct {
	pack    pack
	donor   *pack // an untouched pack on disk that probably holds most of the content
	paths   []string
	repack  bool // the pack or its index is among the paths
	written map[string]stamp
}

// jobs groups the batches. Those with nothing on disk to copy from go together,
// since the repository is cheaper to read in bulk.
func jobs(batches map[int]*batch) [][]*batch {
	var all [][]*batch
	var bulk []*batch
	objects := 0
	for _, b := range batches {
		if b.donor != nil {
			all = append(all, []*batch{b})
			continue
		}
		bulk = append(bulk, b)
		if objects += len(b.pack.ids); objects > gitrepo.BulkRead {
			all, bulk, objects = append(all, bulk), nil, 0
		}
	}
	if bulk != nil {
		all = append(all, bulk)
	}
	return all
}

func (s *slot) writeJob(ctx context.Context, d *disk, job []*batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var ids []plumbing.Hash
	for _, b := range job {
		for _, path := range b.paths {
			if it := s.layout[path]; !it.id.IsZero() && !it.bySetup {
				ids = append(ids, it.id)
			}
		}
		if b.repack {
			ids = append(ids, b.pack.ids...)
		}
	}
	objects, err := s.gather(d, job[0].donor, ids)
	if err != nil {
		return err
	}
	for _, b := range job {
		if err := s.write(d, b, objects); err != nil {
			return err
		}
	}
	return nil
}

func (s *slot) write(d *disk, b *batch, objects map[plumbing.Hash]gitrepo.Object) (err error) {
	packFiles := map[string][]byte{}
	if b.repack {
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
