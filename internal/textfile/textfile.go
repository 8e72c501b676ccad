// Package textfile turns text as editors and shells save it into UTF-8.
//
// It drops a byte order mark and decodes UTF-16 in either byte order. Without
// a mark, UTF-16 is recognised by the zero bytes of its ASCII characters.
// Line endings are left alone.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const (
	utf8Mark  = "\xef\xbb\xbf"
	sniffSize = 64
)

// Decode returns data as UTF-8 without a byte order mark. Text in any other
// encoding is an error that names the first bad line.
func Decode(data []byte) ([]byte, error) {
	if enc := wideEncoding(data[:min(len(data), sniffSize)]); enc != nil {
		if len(data)%2 != 0 {
			return nil, errors.New("the UTF-16 text ends in the middle of a character; save the file again as UTF-8")
		}
		return enc.NewDecoder().Bytes(data)
	}
	data = bytes.TrimPrefix(data, []byte(utf8Mark))
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) {
			return nil, fmt.Errorf("line %d is not valid UTF-8; save the file as UTF-8", number)
		}
	}
	return data, nil
}

// NewReader is the streaming form of Decode. It passes invalid UTF-8 through,
// so that the caller can lose one line rather than the file.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(sniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return failingReader{err}
	}
	if enc := wideEncoding(head); enc != nil {
		return enc.NewDecoder().Reader(buffered)
	}
	if bytes.HasPrefix(head, []byte(utf8Mark)) {
		_, _ = buffered.Discard(len(utf8Mark)) // Peek has buffered these bytes.
	}
	return buffered
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// wideEncoding returns the encoding of text that starts with head, or nil if
// its characters are not wider than a byte.
func wideEncoding(head []byte) encoding.Encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	half := len(head) / 4
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case bytes.HasPrefix(head, []byte("\xff\xfe")), bytes.HasPrefix(head, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case zeros[1] > half/2 && zeros[0] <= zeros[1]/4:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case zeros[0] > half/2 && zeros[1] <= zeros[0]/4:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
