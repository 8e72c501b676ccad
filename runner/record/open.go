package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
)

// Open reads the run in a folder. If the folder holds none, the error matches
// [fs.ErrNotExist].
//
// A run whose Ended is zero is given as its run.json last stood, and so is
// inconclusive. Its later trials are in its journal, which merging reads.
func Open(dir string) (*Run, error) {
	if filepath.Base(dir) == layout.Run {
		dir = filepath.Dir(dir)
	}
	file := filepath.Join(dir, layout.Run)
	data, err := disk.Read(file, disk.LargestRecord)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noRunError(dir)
	} else if err != nil {
		return nil, err
	}
	run := &Run{Dir: dir}
	// A newer format may not decode, and then its version is the news.
	err = json.Unmarshal(data, run)
	if err == nil && run.Schema == schemaV1 {
		run.migrate()
	}
	switch {
	case run.Schema != layout.Schema && run.Schema != schemaV1 && (err == nil || run.Schema != ""):
		return nil, fmt.Errorf("%s: schema is %q and this replaybench reads %s; upgrade replaybench", file, run.Schema, layout.Schema)
	case err != nil:
		return nil, fmt.Errorf("%s: the file is damaged: %w", file, err)
	}
	return run, nil
}

type noRunError string

func (e noRunError) Error() string {
	return string(e) + " holds no run; give the folder that has run.json, which \"replaybench run\" names when it ends"
}

func (noRunError) Unwrap() error { return fs.ErrNotExist }

// Suite returns the suite with this name, or nil.
func (r *Run) Suite(name string) *Suite { return r.Plan.Suite(name) }

// Suite returns the suite with this name, or nil.
func (p *Plan) Suite(name string) *Suite {
	for i := range p.Suites {
		if p.Suites[i].Name == name {
			return &p.Suites[i]
		}
	}
	return nil
}

// Original loads the run's copy of a case's fixture.
func (r *Run) Original(suite, name string) (*fixtures.Fixture, error) {
	dir := layout.CaseDir(suite, name)
	if err := r.checkInside(dir); err != nil {
		return nil, err
	}
	f, err := fixtures.LoadCopy(filepath.Join(r.Dir, dir))
	if err == nil {
		f.Name = name
	}
	return f, err
}

// checkInside refuses a folder from which a link leads out of the run's. A run
// may come from a stranger's pull request.
func (r *Run) checkInside(dir string) error {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !entry.Type().IsRegular() {
			return fmt.Errorf("%s in %s is not a plain file", name, r.Dir)
		}
		return err
	})
}

// ReadFile returns a file in a trial's folder. It never reads outside the run's.
func (r *Run) ReadFile(t Trial, name string) ([]byte, error) {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return disk.ReadFrom(root.Open, path.Join(t.Dir, name), disk.LargestRecord)
}

// Comparison loads a trial's comparison with its recording.
func (r *Run) Comparison(t Trial) (result *compare.Result, err error) {
	if t.Grading == "" {
		return r.compareAgain(t)
	}
	data, err := r.ReadFile(t, layout.Comparison)
	if err != nil {
		return nil, err
	}
	result = &compare.Result{}
	return result, json.Unmarshal(data, result)
}

// Replay loads a trial's turns, numbered as in its fixture.
func (r *Run) Replay(t Trial) ([]fixtures.Turn, error) {
	return ReadReplay(func(name string) ([]byte, error) { return r.ReadFile(t, name) })
}

// ReadReplay is [Run.Replay] for a trial whose files read gives by name.
func ReadReplay(read func(name string) ([]byte, error)) ([]fixtures.Turn, error) {
	log, err := read(layout.Session)
	if err != nil {
		return nil, err
	}
	s, err := session.ReadLog(bytes.NewReader(log))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", layout.Session, err)
	}
	replayed := s.Turns()
	turns := make([]fixtures.Turn, len(replayed))
	for i, turn := range replayed {
		if turn.Number, err = strconv.Atoi(turn.ID); err != nil {
			return nil, fmt.Errorf("%s: %q is not the number of a turn", layout.Session, turn.ID)
		}
		diff, err := read(layout.Diff(turn.Number, i == len(replayed)-1))
		if err != nil {
			return nil, err
		}
		turns[i] = fixtures.Turn{Turn: turn, After: fixtures.Tree{Diff: diff, Trust: fixtures.Verified}}
	}
	return turns, nil
}
