// Package disk has the file operations that several packages share.
package disk

import (
	"errors"
	"os"
	"path/filepath"
)

// WriteFiles writes files under dir, by slash-separated name, and makes the
// folders that they need.
func WriteFiles(dir string, files map[string][]byte) error {
	for name, data := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// PartialSuffix ends the name of what a killed Replace can leave behind.
const PartialSuffix = ".partial"

// Replace gives a file new content in one durable step: after a crash or on a
// full disk it holds the old content or the new, never a part.
func Replace(path string, data []byte) error {
	partial := path + PartialSuffix
	file, err := os.Create(partial)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial)
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	// Some file systems cannot sync a folder; the rename has happened anyway.
	_ = folder.Sync()
	return folder.Close()
}

// Same reports whether two paths lead to one file or folder that exists.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Exists reports whether the joined path leads to a file or folder.
func Exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
