package cli

import (
	"bytes"
	"io"

	"github.com/tidwall/gjson"
)

// Records returns a writer that hands each line of an agent's JSON output to read.
func Records(read func(gjson.Result)) io.Writer { return &lineWriter{read: read} }

type lineWriter struct {
	read func(gjson.Result)
	line []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	const longest = 16 << 20
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), longest-len(w.line))]...)
		if part[len(part)-1] == '\n' {
			w.read(gjson.ParseBytes(w.line))
			w.line = w.line[:0]
		}
	}
	return len(p), nil
}
