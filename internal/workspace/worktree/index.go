package worktree

import (
	"bytes"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"replaybench/internal/git/patch"
)

const indexPath = ".git/index"

// writeIndex writes an index of the starting files, unless setup has made its own.
// It holds their stamps, which spare git from reading them.
func (s *pooledTree) writeIndex(d *treeFiles) error {
	if s.layout[indexPath].bySetup {
		return nil
	}
	staged := index.Index{Version: 2}
	for _, path := range s.origin.sorted() {
		it := s.origin.files[path]
		entry := &index.Entry{Name: path, Hash: it.id, Mode: filemode.FileMode(it.mode)}
		if st := s.stamps[path]; !s.layout[path].bySetup {
			entry.CreatedAt, entry.ModifiedAt = time.Unix(0, st.ctime), time.Unix(0, st.mtime)
			entry.Inode, entry.UID, entry.GID, entry.Size = uint32(st.inode), st.uid, st.gid, uint32(st.size)
		}
		staged.Entries = append(staged.Entries, entry)
	}
	var encoded bytes.Buffer
	if err := index.NewEncoder(&encoded).Encode(&staged); err != nil {
		return err
	}
	_, err := d.create(indexPath, item{mode: patch.Regular}, encoded.Bytes())
	return err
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
