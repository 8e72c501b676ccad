package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Limits on a repository's snapshots.
const (
	longestKept = 90 * 24 * time.Hour
	mostStored  = 256 << 20
)

// prune deletes what was last used before oldest, and what is oldest beyond size
// bytes. Git renews an object's time whenever a snapshot stores it again.
func (s store) prune(oldest time.Time, size int64) error {
	const block = 4096
	type stored struct {
		path string
		fs.FileInfo
	}
	var files []stored
	err := filepath.WalkDir(string(s), func(path string, entry fs.DirEntry, err error) error {
		// Another session's hook may be pruning too.
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				files = append(files, stored{path, info})
			}
		}
		return nil
	})
	slices.SortFunc(files, func(a, b stored) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if size -= (file.Size() + block - 1) / block * block; size < 0 || file.ModTime().Before(oldest) {
			_ = os.Remove(file.path)
			_ = os.Remove(filepath.Dir(file.path)) // succeeds once it is empty
		}
	}
	return err
}
