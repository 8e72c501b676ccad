package worktree

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// A store holds the content of the files that setups made, each content once. It is
// one file with no name, so no trial can reach it and nothing of it outlives the
// process. It is safe for concurrent use.
type store struct {
	file *os.File
	// prefix is how the folder of every tree begins. A number of fixed width follows it.
	prefix []byte

	mu    sync.Mutex
	size  int64
	blobs map[plumbing.Hash]*blob
}

type blob struct {
	offset, size int64
	// paths holds the places at which the content names the folder of a tree.
	paths []int64
	// written is done once the content is in the store, or err says why not.
	written sync.Once
	err     error
}

func newStore(pool string) (*store, error) {
	file, err := os.CreateTemp(pool, "store")
	if err != nil {
		return nil, err
	}
	return &store{file: file, prefix: []byte(pool + "/" + treePrefix), blobs: map[plumbing.Hash]*blob{}}, os.Remove(file.Name())
}

func (s *store) used() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size
}

// put stores a file or a link, unless its content is there, and returns its git id.
func (s *store) put(d *treeFiles, path string, st stamp) (plumbing.Hash, error) {
	const largestHeld = 1 << 20
	source := func(w io.Writer) error { return d.copyTo(w, path, st) }
	if st.size <= largestHeld {
		data, err := d.read(path, st)
		if err != nil {
			return plumbing.ZeroHash, err
		}
		source = func(w io.Writer) error { _, err := w.Write(data); return err }
	}
	sum, found := sha1.New(), &finder{needle: s.prefix}
	fmt.Fprintf(sum, "blob %d\x00", st.size)
	if err := source(io.MultiWriter(sum, found)); err != nil {
		return plumbing.ZeroHash, err
	}
	id := plumbing.Hash(sum.Sum(nil))

	s.mu.Lock()
	b := s.blobs[id]
	if b == nil {
		b = &blob{offset: s.size, size: st.size, paths: found.places()}
		s.blobs[id], s.size = b, s.size+st.size
	}
	s.mu.Unlock()
	b.written.Do(func() { b.err = source(io.NewOffsetWriter(s.file, b.offset)) })
	if b.err != nil {
		s.mu.Lock()
		delete(s.blobs, id)
		s.mu.Unlock()
	}
	return id, b.err
}

func (s *store) blob(id plumbing.Hash) (*blob, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.blobs[id]; b != nil {
		return b, nil
	}
	return nil, errors.New("a file that setup made was not kept")
}

// copyTo writes a content for the tree in folder. Installs hold absolute paths, as
// virtual environments do, and those must lead to that tree and no other.
func (s *store) copyTo(w io.Writer, id plumbing.Hash, folder string) error {
	b, err := s.blob(id)
	if err != nil {
		return err
	}
	at := int64(0)
	copyUpTo := func(end int64) error {
		_, err := io.CopyBuffer(struct{ io.Writer }{w}, io.NewSectionReader(s.file, b.offset+at, end-at), make([]byte, min(max(end-at, 1), 1<<20)))
		return err
	}
	for _, place := range b.paths {
		if place < at || place+int64(len(folder)) > b.size {
			continue
		}
		if err := copyUpTo(place); err != nil {
			return err
		}
		if _, err := io.WriteString(w, folder); err != nil {
			return err
		}
		at = place + int64(len(folder))
	}
	return copyUpTo(b.size)
}

func (s *store) read(id plumbing.Hash, folder string) ([]byte, error) {
	var data bytes.Buffer
	err := s.copyTo(&data, id, folder)
	return data.Bytes(), err
}

// A finder notes where a text stands in all that is written to it.
type finder struct {
	needle []byte
	// tail is the end of what has been written, which starts at offset.
	tail   []byte
	offset int64
	found  []int64
	zip    bool
}

func (f *finder) Write(p []byte) (int, error) {
	window := p
	if len(f.tail) > 0 {
		f.tail = append(f.tail, p...)
		window = f.tail
	} else if f.offset == 0 {
		f.zip = bytes.HasPrefix(p, []byte("PK\x03\x04"))
	}
	for at := 0; ; at += len(f.needle) {
		next := bytes.Index(window[at:], f.needle)
		if next < 0 {
			break
		}
		at += next
		f.found = append(f.found, f.offset+int64(at))
	}
	done := max(len(window)-len(f.needle)+1, 0)
	f.tail, f.offset = append(f.tail[:0], window[done:]...), f.offset+int64(done)
	return len(p), nil
}

// places leaves an archive alone, since a change would break its checksums.
func (f *finder) places() []int64 {
	if f.zip {
		return nil
	}
	return f.found
}
