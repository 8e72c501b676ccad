package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/snappy"

	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/runner/record"
)

// An Entry is one line of the journal.
type Entry struct {
	Trial record.Trial `json:"trial"`
	// Packed holds the trial's files, each a Snappy block.
	Packed map[string][]byte `json:"files"`
}

// Files returns the trial's files.
func (e Entry) Files() (map[string][]byte, error) {
	files := make(map[string][]byte, len(e.Packed))
	for name, packed := range e.Packed {
		data, err := snappy.Decode(nil, packed)
		if err != nil {
			return nil, fmt.Errorf("%s of %s in the journal is damaged: %w", name, e.Trial.Dir, err)
		}
		files[name] = data
	}
	return files, nil
}

// Append saves a trial. It then outlives the process, and after syncDelay a power
// cut too. saved can be set along with an error, which then says that the disk is
// full and the run must stop.
func (f *Folder) Append(t record.Trial, files map[string][]byte) (saved bool, err error) {
	entry := Entry{Trial: t, Packed: make(map[string][]byte, len(files))}
	for name, data := range files {
		entry.Packed[name] = snappy.Encode(nil, data)
	}
	line, err := json.Marshal(entry)
	if err != nil {
		return false, err
	}
	line = append(line, '\n')
	// The files go first, so that a killed run lists no trial that lacks them.
	if err = f.Write(t.Dir, files); err == nil {
		if err = f.appendLine(line); err == nil {
			return true, nil
		}
	}
	f.release()
	if f.appendLine(line) != nil {
		return false, err
	}
	// Recover makes the files again if there is still no room for them.
	_ = f.Write(t.Dir, files)
	return true, err
}

func (f *Folder) appendLine(line []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if _, err := f.journal.WriteAt(line, f.size); err != nil {
		return errors.Join(err, f.journal.Truncate(f.size))
	}
	if f.size += int64(len(line)); !f.syncDue.Swap(true) {
		time.AfterFunc(syncDelay, func() { _ = f.sync() }) // Save reports the error.
	}
	return nil
}

// syncDelay lets trials that end together share one wait for the disk.
const syncDelay = 100 * time.Millisecond

// sync makes the trials appended so far durable, and returns the first failure to do so.
func (f *Folder) sync() error {
	f.syncing.Lock()
	defer f.syncing.Unlock()
	f.syncDue.Store(false)
	f.syncErr = cmp.Or(f.syncErr, f.journal.Sync())
	return f.syncErr
}

// Recover returns the trials in the journal, drops a line that a crash tore, and
// makes again any of their files that the crash lost. It must precede Append.
func (f *Folder) Recover() (trials []record.Trial, err error) {
	f.size, err = Read(f.dir, func(e Entry) error {
		trials = append(trials, e.Trial)
		return f.mend(e)
	})
	if err != nil {
		return nil, err
	}
	return trials, f.journal.Truncate(f.size)
}

func (f *Folder) mend(e Entry) error {
	files, err := e.Files()
	for name, data := range files {
		if stored, err := disk.Read(filepath.Join(f.dir, e.Trial.Dir, name), int64(len(data))); err != nil || !bytes.Equal(stored, data) {
			return f.Write(e.Trial.Dir, files)
		}
	}
	return err
}

// Read visits the entries of the journal in a run folder, and returns the
// length of its whole lines.
func Read(dir string, visit func(Entry) error) (size int64, err error) {
	path := filepath.Join(dir, layout.Journal)
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(file, 1<<16)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return size, nil
		} else if err != nil {
			return 0, err
		}
		entry, err := parseEntry(line)
		if err != nil {
			// A power cut can leave the end of the last line and not its start.
			if _, atEnd := lines.Peek(1); errors.Is(atEnd, io.EOF) {
				return size, nil
			}
			return 0, fmt.Errorf("%s:%d: the line is damaged (%w); delete it, and --resume runs that trial again", path, number, err)
		}
		if err := visit(entry); err != nil {
			return 0, err
		}
		size += int64(len(line))
	}
}

func parseEntry(line []byte) (e Entry, err error) {
	if err := json.Unmarshal(line, &e); err != nil {
		return e, err
	}
	const mostTrials = 1 << 20
	local := strings.HasPrefix(filepath.Clean(e.Trial.Dir), layout.Trials+"/")
	for name := range e.Packed {
		local = local && filepath.IsLocal(name)
	}
	if !local || e.Trial.Index < 1 || e.Trial.Index > mostTrials {
		return e, errors.New("it is not a trial of this folder")
	}
	return e, nil
}
