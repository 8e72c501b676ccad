package worktree

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"math"
	"math/bits"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"replaybench/internal/git"
)

// A tree's objects are spread by path over small, uncompressed packs. A move to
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

const (
	packHeaderSize  = 12
	zlibHeader      = "\x78\x01"
	blockHeaderSize = 5
)

// packed is an object together with its entry in a pack, if it came from one.
// Only an object without an entry has its Type.
type packed struct {
	git.Object
	entry []byte
}

// encode returns the pack file, which lies in room, and its index.
func (p pack) encode(objects map[plumbing.Hash]packed, room *bytes.Buffer) (data, index []byte, err error) {
	size := packHeaderSize + sha1.Size
	for _, id := range p.ids {
		n := len(objects[id].Data)
		size += n + 32 + n/math.MaxUint16*blockHeaderSize
	}
	room.Reset()
	room.Grow(size)
	data = append(room.AvailableBuffer(), "PACK\x00\x00\x00\x02"...)
	data = binary.BigEndian.AppendUint32(data, uint32(len(p.ids)))
	var entries idxfile.Writer
	_ = entries.OnHeader(uint32(len(p.ids))) // only notes the count
	for _, id := range p.ids {
		offset := len(data)
		data = appendObject(data, objects[id])
		entries.Add(id, uint64(offset), crc32.ChecksumIEEE(data[offset:]))
	}
	sum := sha1.Sum(data)
	if err := entries.OnFooter(sum); err != nil {
		return nil, nil, err
	}
	table, err := entries.Index()
	if err != nil {
		return nil, nil, err
	}
	var encoded bytes.Buffer
	_, err = idxfile.NewEncoder(&encoded).Encode(table)
	return append(data, sum[:]...), encoded.Bytes(), err
}

// appendObject writes an object's header, then a zlib stream of stored blocks.
func appendObject(out []byte, object packed) []byte {
	if object.entry != nil {
		return append(out, object.entry...)
	}
	size := len(object.Data)
	out = append(out, byte(object.Type)<<4|byte(size&0xf))
	if size >>= 4; size > 0 {
		out[len(out)-1] |= 0x80
		out = binary.AppendUvarint(out, uint64(size))
	}
	out = append(out, zlibHeader...)
	for rest, final := object.Data, byte(0); final == 0; {
		n := min(len(rest), math.MaxUint16)
		if n == len(rest) {
			final = 1
		}
		out = append(out, final, byte(n), byte(n>>8), ^byte(n), ^byte(n>>8))
		out, rest = append(out, rest[:n]...), rest[n:]
	}
	return binary.BigEndian.AppendUint32(out, adler32.Checksum(object.Data))
}

// decode reads back what encode wrote.
func (p pack) decode(data []byte, into map[plumbing.Hash]packed) {
	data = data[packHeaderSize:]
	for _, id := range p.ids {
		end := 0
		for data[end]&0x80 != 0 {
			end++
		}
		end += 1 + len(zlibHeader)
		var blocks [][]byte
		for final := false; !final; {
			final = data[end] == 1
			start := end + blockHeaderSize
			end = start + int(binary.LittleEndian.Uint16(data[end+1:]))
			blocks = append(blocks, data[start:end])
		}
		object := packed{entry: data[:end+adler32.Size]}
		if object.Data = blocks[0]; len(blocks) > 1 {
			object.Data = slices.Concat(blocks...)
		}
		into[id], data = object, data[len(object.entry):]
	}
}
