package checkrun

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

// longestCatchUp ends the wait for a mark that the check itself has read from the pipe.
const longestCatchUp = 30 * time.Second

// A listener reads a named pipe. Unlike a file, a pipe keeps what every run of a tool
// writes, and the check cannot swap it for a symlink that we would follow.
type listener struct {
	keepOpen *os.File
	mark     []byte // what catchUp sends after all that it waits for
	caughtUp chan struct{}
	reading  sync.WaitGroup
}

// listen makes a named pipe and has read consume it until finish is called.
func listen(path string, read func(io.Reader)) (*listener, error) {
	keepOpen, err := makePipe(path)
	if err != nil {
		return nil, err
	}
	pipe, err := os.Open(path)
	if err != nil {
		return nil, errors.Join(err, keepOpen.Close())
	}
	l := &listener{keepOpen: keepOpen, mark: []byte("\x00" + rand.Text()), caughtUp: make(chan struct{}, 1)}
	unmarked, to := io.Pipe()
	l.reading.Go(func() {
		defer close(l.caughtUp)
		defer pipe.Close()
		defer to.Close()
		l.pass(pipe, to)
	})
	l.reading.Go(func() {
		read(unmarked)
		_, _ = io.Copy(io.Discard, unmarked)
	})
	return l, nil
}

func makePipe(path string) (*os.File, error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, &os.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	return os.OpenFile(path, os.O_RDWR, 0)
}

// pass copies all but the marks, and answers each mark.
func (l *listener) pass(from io.Reader, to *io.PipeWriter) {
	buffer := make([]byte, 32<<10)
	var held []byte // what may be the start of a mark
	for unread := false; ; {
		n, err := from.Read(buffer)
		data, rest, marked := bytes.Cut(append(held, buffer[:n]...), l.mark)
		if i := bytes.LastIndexByte(data, l.mark[0]); !marked && err == nil && i >= 0 && bytes.HasPrefix(l.mark, data[i:]) {
			data, rest = data[:i], data[i:]
		}
		if len(data) > 0 {
			_, _ = to.Write(data)
			unread = true
		}
		if marked && unread {
			// This returns when the reader asks for more, so it has dealt with the rest.
			_, _ = to.Write(nil)
			unread = false
		}
		if marked && len(l.caughtUp) == 0 {
			l.caughtUp <- struct{}{}
		}
		if held = rest; err != nil {
			return
		}
	}
}

// catchUp returns once all that has been written so far has been dealt with.
func (l *listener) catchUp() {
	if _, err := l.keepOpen.Write(l.mark); err == nil {
		select {
		case <-l.caughtUp:
		case <-time.After(longestCatchUp):
		}
	}
}

// finish waits for the reader. Call it when the check has ended.
func (l *listener) finish() {
	_ = l.keepOpen.Close()
	l.reading.Wait()
}
