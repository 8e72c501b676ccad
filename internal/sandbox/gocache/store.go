package gocache

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// store is a folder in the layout of the go command's own build cache.
type store string

// entry says which output an action gave.
type entry struct {
	output []byte
	size   int64
	time   time.Time
}

func (s store) actionPath(id []byte) string { return s.path(id, "a") }
func (s store) outputPath(id []byte) string { return s.path(id, "d") }

func (s store) path(id []byte, kind string) string {
	return filepath.Join(string(s), fmt.Sprintf("%02x/%x-%s", id[0], id, kind))
}

// get finds an action whose output is whole.
func (s store) get(action []byte) (entry, bool) {
	line, err := os.ReadFile(s.actionPath(action))
	if err != nil {
		return entry{}, false
	}
	var (
		found entry
		id    string
		nanos int64
	)
	if _, err := fmt.Sscanf(string(line), "v1 %s %x %d %d", &id, &found.output, &found.size, &nanos); err != nil {
		return entry{}, false
	}
	found.time = time.Unix(0, nanos)
	info, err := os.Lstat(s.outputPath(found.output))
	return found, err == nil && info.Mode().IsRegular() && info.Size() == found.size
}

func (s store) put(action []byte, e entry, body io.Reader) error {
	if err := writeWhole(s.outputPath(e.output), body); err != nil {
		return err
	}
	line := fmt.Sprintf("v1 %x %x %20d %20d\n", action, e.output, e.size, e.time.UnixNano())
	return writeWhole(s.actionPath(action), strings.NewReader(line))
}

// borrow makes an output of another store available in this one.
func (s store) borrow(from store, output []byte) error {
	source, target := from.outputPath(output), s.outputPath(output)
	if from == s {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	if err := os.Link(source, target); err == nil || os.IsExist(err) {
		return nil
	}
	if _, err := os.Lstat(target); err == nil {
		return nil
	}
	file, err := os.Open(source)
	if err != nil {
		return err
	}
	defer file.Close()
	return writeWhole(target, file)
}

// writeWhole never shows a part of the file, and never writes through a borrowed link.
func writeWhole(path string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "part")
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}
