package worktree

import (
	"bytes"
	"context"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// A stamp is what the file system says of a file. No program can set ctime, so
// an equal stamp means an untouched file, unless both fall in one clock tick.
type stamp struct {
	ctime, mtime, size int64
	inode, links       uint64
	mode, uid, gid     uint32
}

//nolint:unconvert // the field types differ between systems
func stampAt(parent int, name string) (stamp, error) {
	var st unix.Stat_t
	err := unix.Fstatat(parent, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	return stamp{st.Ctim.Nano(), st.Mtim.Nano(), st.Size, st.Ino, uint64(st.Nlink), uint32(st.Mode), st.Uid, st.Gid}, err
}

func (st stamp) perm() uint32 { return st.mode & 0o7777 }
func (st stamp) folder() bool { return st.mode&unix.S_IFMT == unix.S_IFDIR }

// gitMode is zero for what git cannot hold: sockets, fifos and devices.
func (st stamp) gitMode() patch.Mode {
	switch kind := st.mode & unix.S_IFMT; {
	case kind == unix.S_IFDIR:
		return git.Folder
	case kind == unix.S_IFLNK:
		return patch.Symlink
	case kind != unix.S_IFREG:
		return 0
	case st.mode&0o100 != 0:
		return patch.Executable
	default:
		return patch.Regular
	}
}

// fence notes the file system's time: a file written before it cannot change
// without its stamp changing.
func (s *pooledTree) fence() error {
	if err := unix.Utimes(s.folder, nil); err != nil {
		return pathError("touch", s.folder, err)
	}
	st, err := stampAt(unix.AT_FDCWD, s.folder)
	s.fenced, s.state.fenced = st.ctime, st.ctime
	return pathError("stat", s.folder, err)
}

// fenceAll waits for the file system's clock to tick, so that every file
// written so far lies before the fence.
func (s *pooledTree) fenceAll(ctx context.Context) error {
	err := s.fence()
	for written := s.fenced; err == nil && s.fenced == written; err = s.fence() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Millisecond):
		}
	}
	return err
}

// untouched reports whether a file is just as it was when the trial got the
// tree. Where the stamp is too young to tell, the content decides.
func (c *contents) untouched(d *treeFiles, path string, st stamp) bool {
	if st != c.stamps[path] {
		return false
	}
	return st.ctime < c.fenced || d.holds(path, st, c.layout[path])
}

// holds reports whether a file has the item's mode and content.
func (d *treeFiles) holds(path string, st stamp, it item) bool {
	if it.id.IsZero() || st.gitMode() != it.mode {
		return false
	}
	id, err := d.blobID(path, st)
	return err == nil && id == it.id
}

func (d *treeFiles) blobID(path string, st stamp) (plumbing.Hash, error) {
	h := plumbing.NewHasher(plumbing.BlobObject, st.size)
	err := d.copyTo(h, path, st)
	return h.Sum(), err
}

func (d *treeFiles) read(path string, st stamp) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, st.size+bytes.MinRead))
	err := d.copyTo(data, path, st)
	return data.Bytes(), err
}
