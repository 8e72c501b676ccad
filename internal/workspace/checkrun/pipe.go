package checkrun

import (
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
)

// listen makes a named pipe and has read consume it until finish is called.
// Unlike a file, it keeps what every run of a tool writes, and the check cannot
// swap it for a symlink that we would follow.
func listen(path string, read func(io.Reader)) (finish func(), err error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	keepOpen, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	pipe, err := os.Open(path)
	if err != nil {
		return nil, errors.Join(err, keepOpen.Close())
	}
	var reading sync.WaitGroup
	reading.Go(func() {
		defer pipe.Close()
		read(pipe)
		_, _ = io.Copy(io.Discard, pipe)
	})
	return func() {
		_ = keepOpen.Close()
		reading.Wait()
	}, nil
}
