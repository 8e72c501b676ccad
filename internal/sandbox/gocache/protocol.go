package gocache

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"time"
)

// request and response are the messages of "go doc cmd/go/internal/cacheprog".
type request struct {
	ID                 int64
	Command            string
	ActionID, OutputID []byte
	BodySize           int64
}

type response struct {
	ID            int64
	KnownCommands []string  `json:",omitzero"`
	Miss          bool      `json:",omitzero"`
	OutputID      []byte    `json:",omitzero"`
	Size          int64     `json:",omitzero"`
	Time          time.Time `json:",omitzero"`
	DiskPath      string    `json:",omitzero"`
}

var errMalformed = errors.New("malformed request")

// converse answers one go command. The box is not trusted: lines are bounded,
// bodies are streamed, and anything malformed ends the conversation.
func (s *Server) converse(conn io.ReadWriter) {
	in, out := bufio.NewReaderSize(conn, 64<<10), json.NewEncoder(conn)
	reply := response{KnownCommands: []string{"get", "put", "close"}}
	for out.Encode(reply) == nil {
		req, err := readRequest(in)
		if err == nil {
			reply, err = s.answer(req, in)
		}
		if err != nil {
			return
		}
		reply.ID = req.ID
	}
}

func readRequest(in *bufio.Reader) (request, error) {
	for {
		var req request
		line, err := in.ReadSlice('\n')
		if err != nil {
			return req, err
		}
		if len(bytes.TrimSpace(line)) > 0 {
			err := json.Unmarshal(line, &req)
			return req, err
		}
	}
}

func (s *Server) answer(req request, in *bufio.Reader) (response, error) {
	switch {
	case req.Command == "close":
		return response{}, nil
	case req.Command == "get" && len(req.ActionID) == sha256.Size:
		return s.get(req.ActionID), nil
	case req.Command == "put" && len(req.ActionID) == sha256.Size && len(req.OutputID) == sha256.Size:
		return s.put(req, in)
	}
	return response{}, errMalformed
}

func (s *Server) get(action []byte) response {
	for _, source := range s.sources {
		if found, ok := source.get(action); ok && s.own.borrow(source, found.output) == nil {
			return response{OutputID: found.output, Size: found.size, Time: found.time, DiskPath: s.own.outputPath(found.output)}
		}
	}
	return response{Miss: true}
}

// put stores the body that follows req as a quoted base64 line.
func (s *Server) put(req request, in *bufio.Reader) (response, error) {
	body := &wholeBody{left: req.BodySize}
	if req.BodySize > 0 {
		if _, err := in.ReadSlice('"'); err != nil {
			return response{}, err
		}
		encoded := io.LimitReader(in, (req.BodySize+2)/3*4)
		body.from = base64.NewDecoder(base64.StdEncoding, encoded)
	}
	if err := s.sink.put(req.ActionID, entry{req.OutputID, req.BodySize, time.Now()}, body); err != nil {
		return response{}, err
	}
	if req.BodySize > 0 {
		if _, err := in.ReadSlice('"'); err != nil {
			return response{}, err
		}
	}
	return response{DiskPath: s.own.outputPath(req.OutputID)}, s.own.borrow(s.sink, req.OutputID)
}

// wholeBody fails if it ends early, so that a killed build stores no half output.
type wholeBody struct {
	from io.Reader
	left int64
}

func (b *wholeBody) Read(p []byte) (int, error) {
	if b.left <= 0 {
		return 0, io.EOF
	}
	n, err := b.from.Read(p)
	if b.left -= int64(n); b.left > 0 && errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
