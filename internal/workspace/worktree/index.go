package worktree

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"slices"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"replaybench/internal/git/patch"
)

const indexPath = ".git/index"

// writeIndex writes the index, unless setup has made its own.
func (s *slot) writeIndex(d *disk) (err error) {
	if !s.layout[indexPath].bySetup {
		s.index, err = s.put(d, "", indexPath, item{mode: patch.Regular}, s.encodeIndex())
	}
	return err
}

// encodeIndex writes a version 2 index of the starting files, with the stamps
// that spare git from reading them. It is written for every trial, and go-git's
// encoder goes through reflection for each field.
func (s *slot) encodeIndex() []byte {
	const second, fixedSize, maxNameLength = 1e9, 62, 0xfff
	o, be := s.origin, binary.BigEndian
	out := append(make([]byte, 0, 128*(len(o.sorted())+1)), "DIRC\x00\x00\x00\x02"...)
	out = be.AppendUint32(out, uint32(len(o.sorted())))
	for _, path := range o.sorted() {
		it := o.files[path]
		var st stamp
		if s.setup == "" || s.layout[path] == it {
			st = s.stamps[path]
		}
		for _, field := range [...]int64{
			st.ctime / second, st.ctime % second, st.mtime / second, st.mtime % second,
			0, int64(st.inode), int64(it.mode), int64(st.uid), int64(st.gid), st.size,
		} {
			out = be.AppendUint32(out, uint32(field))
		}
		out = be.AppendUint16(append(out, it.id[:]...), uint16(min(len(path), maxNameLength)))
		out = append(append(out, path...), make([]byte, 8-(fixedSize+len(path))%8)...)
	}
	sum := sha1.Sum(out)
	return append(out, sum[:]...)
}

// stagesNothing reports whether an index lists just the starting files, as it
// does when git has only refreshed it.
func (o *origin) stagesNothing(data []byte) bool {
	var decoded index.Index
	return index.NewDecoder(bytes.NewReader(data)).Decode(&decoded) == nil &&
		slices.EqualFunc(decoded.Entries, o.sorted(), func(e *index.Entry, path string) bool {
			return e.Name == path && !e.SkipWorktree && !e.IntentToAdd && o.files[path] == item{mode: patch.Mode(e.Mode), id: e.Hash}
		})
}
