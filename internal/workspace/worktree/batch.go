package worktree

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/internal/git"
)

// A batch is the missing files whose content belongs to one pack.
type batch struct {
	pack   pack
	donor  *pack // an untouched pack on disk that probably holds most of the content
	paths  []string
	repack bool // the pack or its index is among the paths
	// replaces gives, for the pack's files, the donor's that are no longer wanted.
	replaces map[string]string
	written  map[string]stamp
}

func (s *slot) newBatch(i int, previous *origin) *batch {
	b := &batch{pack: s.origin.packs[i], replaces: map[string]string{}, written: map[string]stamp{}}
	if previous == nil || i >= len(previous.packs) {
		return b
	}
	old := &previous.packs[i]
	if s.stamps[old.dataPath] == (stamp{}) || s.layout[old.dataPath].bySetup {
		return b
	}
	b.donor = old
	for path, stale := range map[string]string{b.pack.dataPath: old.dataPath, b.pack.indexPath: old.indexPath} {
		if _, present := s.stamps[stale]; present && s.layout[stale].mode == 0 {
			b.replaces[path] = stale
		}
	}
	return b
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
		if objects += len(b.pack.ids); objects > git.BulkRead {
			all, bulk, objects = append(all, bulk), nil, 0
		}
	}
	if bulk != nil {
		all = append(all, bulk)
	}
	return all
}

// buffers spares each job the fresh memory for the pack that it reads and those that it writes.
var buffers = sync.Pool{New: func() any { return new([2]bytes.Buffer) }}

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
	room := buffers.Get().(*[2]bytes.Buffer)
	defer buffers.Put(room)
	objects, err := s.gather(d, job[0].donor, ids, &room[0])
	if err != nil {
		return err
	}
	for _, b := range job {
		if err := s.write(d, b, objects, &room[1]); err != nil {
			return err
		}
	}
	return nil
}

func (s *slot) write(d *disk, b *batch, objects map[plumbing.Hash]packed, room *bytes.Buffer) (err error) {
	packFiles := map[string][]byte{}
	if b.repack {
		if packFiles[b.pack.dataPath], packFiles[b.pack.indexPath], err = b.pack.encode(objects, room); err != nil {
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
		if b.written[path], err = s.put(d, b.replaces[path], path, it, data); err != nil {
			return err
		}
	}
	return nil
}

// gather reads objects from the donor, which is far cheaper, and the rest from
// the origin.
func (s *slot) gather(d *disk, donor *pack, ids []plumbing.Hash, room *bytes.Buffer) (map[plumbing.Hash]packed, error) {
	objects := map[plumbing.Hash]packed{}
	onDisk := func(id plumbing.Hash) bool {
		_, inMemory := s.origin.objects[id]
		return !inMemory
	}
	if donor != nil && slices.ContainsFunc(ids, onDisk) {
		st := s.stamps[donor.dataPath]
		room.Reset()
		if err := d.copyTo(room, donor.dataPath, st); err != nil {
			return nil, err
		}
		if after, _ := d.stamp(donor.dataPath); after == st {
			donor.decode(room.Bytes(), objects)
		}
	}
	var rest []plumbing.Hash
	for _, id := range ids {
		if _, found := objects[id]; !found {
			objects[id] = packed{}
			rest = append(rest, id)
		}
	}
	loaded, err := s.origin.load(rest...)
	for id, object := range loaded {
		objects[id] = packed{Object: object}
	}
	return objects, err
}
