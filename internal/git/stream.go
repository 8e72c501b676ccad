package git

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"

	"github.com/go-git/go-git/v5/plumbing"
)

// A Stream reads objects one by one through a single git process, for a caller
// that cannot ask for many at a time. It is not safe for concurrent use.
type Stream struct {
	repo     *Repo
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// Stream returns a stream, which starts its process at the first read. The caller closes it.
func (r *Repo) Stream() *Stream { return &Stream{repo: r} }

// Object reads an object. An absent one gives ErrMissingObject.
func (s *Stream) Object(id plumbing.Hash) (Object, error) {
	if object, err := s.ask(id); err == nil {
		return object, nil
	}
	// In a partial clone git may have exited. Objects says what is wrong.
	s.Close()
	objects, err := s.repo.Objects([]plumbing.Hash{id})
	return objects[id], err
}

// List returns what a folder holds, with each entry's bare name as its Path.
func (s *Stream) List(folder plumbing.Hash) ([]Entry, error) {
	tree, err := s.Object(folder)
	if err != nil {
		return nil, err
	}
	return s.repo.parseTree(Entry{ID: folder}, tree)
}

func (s *Stream) ask(id plumbing.Hash) (Object, error) {
	if s.cmd == nil {
		if err := s.start(); err != nil {
			return Object{}, err
		}
	}
	if _, err := fmt.Fprintln(s.requests, id); err != nil {
		return Object{}, err
	}
	return readReply(s.replies)
}

func (s *Stream) start() error {
	cmd := s.repo.git("cat-file", "--batch")
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		s.cmd, s.requests, s.replies = cmd, requests, bufio.NewReader(replies)
	}
	return err
}

// Close ends the process. A later read starts another.
func (s *Stream) Close() {
	if s.cmd != nil {
		_ = s.requests.Close()
		_, _ = io.Copy(io.Discard, s.replies)
		_ = s.cmd.Wait() // the replies have told whether it worked
		s.cmd = nil
	}
}
