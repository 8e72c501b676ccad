package disk

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on the files that are read whole. They lie far above real ones.
const (
	// LargestSettings is for a file that a person writes, such as a suite.
	LargestSettings = 4 << 20
	// LargestDiff keeps a fixture small enough to commit.
	LargestDiff = 16 << 20
	// LargestRecord is for what programs write: a session log, or a file of a run.
	LargestRecord = 256 << 20
)

// Read returns a file's content. One of over limit bytes is refused unread.
func Read(path string, limit int64) ([]byte, error) { return ReadFrom(os.Open, path, limit) }

// ReadFrom is Read with another way to open the file, such as an [os.Root]'s.
func ReadFrom(open func(string) (*os.File, error), path string, limit int64) ([]byte, error) {
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tooLarge := &TooLargeError{path, limit}
	if info.Size() > limit {
		return nil, tooLarge
	}
	// A pipe or a device has no size, so the reading is bounded too.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if n, err := data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return nil, err
	} else if n > limit {
		return nil, tooLarge
	}
	return data.Bytes(), nil
}

// A TooLargeError names a file that is over its limit.
type TooLargeError struct {
	Path  string
	Limit int64
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s: the file is over the limit of %d MiB; check that it is the right one, or make it smaller", e.Path, e.Limit>>20)
}

// UTF8 returns a reader that drops a byte order mark, and decodes the UTF-16 that
// one announces. Any other bytes pass as they are.
func UTF8(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// Decode is UTF8 for text that is already read. Text in another encoding is an
// error that names the first bad line.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	number := 0
	for line := range bytes.Lines(text) {
		if number++; !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8", number)
		}
	}
	return text, err
}

// ReadText is Read and then Decode.
func ReadText(path string, limit int64) ([]byte, error) {
	data, err := Read(path, limit)
	if err != nil {
		return nil, err
	}
	if data, err = Decode(data); err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, nil
}
