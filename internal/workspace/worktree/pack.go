package worktree

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"hash/crc32"
	"math/bits"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/memory"

	"replaybench/internal/git"
)

// A tree's objects are spread by path over small packs. A move to
// another base rewrites only the packs that differ, so it is cheap and leaves
// no object of the earlier base behind.
const (
	maxBlobPacks = 256
	filesPerPack = 16
)

// A pack is the plan of one pack file. Its name follows from its objects.
type pack struct {
	ids                 []plumbing.Hash // sorted
	dataPath, indexPath string
}

// planPacks gives trees a pack of their own, the last, since every move changes
// some. A small repository has a single pack.
func planPacks(o *origin) []pack {
	packs := make([]pack, 1)
	if n := len(o.files) / filesPerPack; n > 0 {
		packs = make([]pack, min(1<<(bits.Len(uint(n))-1), maxBlobPacks)+1)
	}
	for path, it := range o.files {
		if !it.folder() {
			p := &packs[packOf(path, len(packs))]
			p.ids = append(p.ids, it.id)
		}
	}
	last := &packs[len(packs)-1]
	for id, object := range o.objects {
		if object.Type != plumbing.BlobObject {
			last.ids = append(last.ids, id)
		}
	}
	for i := range packs {
		p := &packs[i]
		slices.SortFunc(p.ids, func(a, b plumbing.Hash) int { return bytes.Compare(a[:], b[:]) })
		p.ids = slices.Compact(p.ids)
		h := sha1.New()
		h.Write([]byte{byte(i)}) // tells empty packs apart
		for j := range p.ids {
			h.Write(p.ids[j][:])
		}
		name := fmt.Sprintf(".git/objects/pack/pack-%x", h.Sum(nil))
		p.dataPath, p.indexPath = name+".pack", name+".idx"
	}
	return packs
}

// packOf returns which of so many packs holds the content of a path.
func packOf(path string, packs int) int {
	return int(crc32.ChecksumIEEE([]byte(path)) % uint32(max(packs-1, 1)))
}

// encode returns the pack file and its index.
func (p pack) encode(objects map[plumbing.Hash]git.Object) (data, index []byte, err error) {
	store := memory.NewStorage()
	for _, id := range p.ids {
		object := &plumbing.MemoryObject{}
		object.SetType(objects[id].Type)
		_, _ = object.Write(objects[id].Data) // Memory does not fail.
		store.Objects[id] = object
	}
	var packed, indexed bytes.Buffer
	if _, err := packfile.NewEncoder(&packed, store, false).Encode(p.ids, 0); err != nil {
		return nil, nil, err
	}
	var entries idxfile.Writer
	parser, err := packfile.NewParser(packfile.NewScanner(bytes.NewReader(packed.Bytes())), &entries)
	if err == nil {
		_, err = parser.Parse()
	}
	if err != nil {
		return nil, nil, err
	}
	table, err := entries.Index()
	if err == nil {
		_, err = idxfile.NewEncoder(&indexed).Encode(table)
	}
	return packed.Bytes(), indexed.Bytes(), err
}
