// Package journal writes a run folder so that no ended trial is ever lost.
//
// The journal is the truth: one line per trial, with its files.
// The trial folders and run.json are copies that can be made again from it.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/runner/record"
)

const (
	ignoreFile = ".gitignore"
	// reserveFile holds disk space, so that when the disk fills up the trials in
	// flight can still be saved.
	reserveFile = "reserve"
)

// A Folder is a run folder that this process alone is writing.
type Folder struct {
	dir     string
	journal *os.File

	mu sync.Mutex
	// size is the length of the journal's whole lines.
	size int64

	syncDue atomic.Bool
	syncing sync.Mutex
	syncErr error
}

// Lock takes a folder that is new, empty or holds a run. The caller must Close
// it. stored is nil unless it holds a run.
func Lock(dir string) (f *Folder, stored *record.Run, err error) {
	if err := checkOurs(dir); err != nil {
		return nil, nil, err
	}
	// The folder ignores itself, so that a run leaves "git status" as it was.
	if err := disk.WriteFiles(dir, map[string][]byte{ignoreFile: []byte("*\n")}); err != nil {
		return nil, nil, err
	}
	journal, err := os.OpenFile(filepath.Join(dir, layout.Journal), os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return nil, nil, err
	}
	if err = syscall.Flock(int(journal.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		err = fmt.Errorf("another run is using %s; wait for it, or choose another --out", dir)
	}
	if err == nil {
		stored, err = record.Open(dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, errors.Join(err, journal.Close())
	}
	return &Folder{dir: dir, journal: journal}, stored, nil
}

// checkOurs refuses a folder with files of the user's and no run.
func checkOurs(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == layout.Run }) {
		_, err := record.Open(dir)
		return err
	}
	for _, entry := range entries {
		switch entry.Name() {
		case layout.Journal, layout.Run + disk.PartialSuffix, "lost+found":
			continue
		case ignoreFile:
			if rules, err := os.ReadFile(filepath.Join(dir, ignoreFile)); err == nil && (len(rules) == 0 || string(rules) == "*\n") {
				continue
			}
		}
		return fmt.Errorf("%s holds %s and no run; give --out a new or empty folder", dir, entry.Name())
	}
	return nil
}

// Reserve sets disk space aside, as much as there is room for.
func (f *Folder) Reserve() {
	for size := 4 << 20; size >= 16<<10; size /= 4 {
		if os.WriteFile(filepath.Join(f.dir, reserveFile), make([]byte, size), 0o644) == nil {
			return
		}
	}
	f.release()
}

func (f *Folder) release() { _ = os.Remove(filepath.Join(f.dir, reserveFile)) }

// Save makes the journal durable, and writes run.json.
func (f *Folder) Save(run *record.Run) error {
	f.release()
	data, err := json.MarshalIndent(run, "", "  ")
	if err != nil {
		return err
	}
	return errors.Join(f.sync(), disk.Replace(filepath.Join(f.dir, layout.Run), append(data, '\n')))
}

// Clear drops every case and trial.
func (f *Folder) Clear() error {
	f.size = 0
	return errors.Join(f.journal.Truncate(0), os.RemoveAll(filepath.Join(f.dir, layout.Cases)), os.RemoveAll(filepath.Join(f.dir, layout.Trials)))
}

// Write puts files in a subfolder, in place of any that it held.
func (f *Folder) Write(dir string, files map[string][]byte) error {
	dir = filepath.Join(f.dir, dir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return disk.WriteFiles(dir, files)
}

// Close lets another run have the folder.
func (f *Folder) Close() error {
	f.release()
	return f.journal.Close()
}
