// Package diff compares any two sessions, fixtures or trials, for people.
package diff

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/fixtures/formats"
	"replaybench/fixtures/session"
	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/internal/git/patch"
	"replaybench/internal/view/sketch"
	"replaybench/internal/view/tree"
	"replaybench/runner/record"
)

// A Side is one of the two things compared.
type Side struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	// Model is the last one that answered, if the log names any.
	Model string `json:"model,omitempty"`

	// log is set for a session.
	log *session.Session
	// played holds the side's own turns, and recording all those of its fixture.
	played, recording []fixtures.Turn
	// options are those that a trial was graded under.
	options compare.Options
	unseen  []string
}

// Kind says what a Side was read from.
type Kind string

const (
	kindSession Kind = "session"
	kindFixture Kind = "fixture"
	kindTrial   Kind = "trial"
)

// Open reads a session in any format, a fixture's folder or a trial's.
func Open(path string) (*Side, error) {
	side := &Side{Path: path}
	var err error
	switch dir := filepath.Dir(path); {
	case disk.Exists(path, layout.Manifest):
		err = side.openFixture(path)
	case filepath.Base(path) == layout.Manifest:
		err = side.openFixture(dir)
	case disk.Exists(path, layout.Run):
		err = fmt.Errorf("%s is a whole run; name one of its trials, under %s", path, filepath.Join(path, layout.Trials))
	default:
		if err = side.openTrial(); errors.Is(err, errNoTrial) {
			err = side.openSession()
		}
	}
	if err != nil {
		return nil, err
	}
	if len(side.played) == 0 {
		return nil, fmt.Errorf("%s holds no turn; name a %s that has a prompt", path, side.Kind)
	}
	if side.Model == "" {
		side.Model = side.played[len(side.played)-1].Model
	}
	return side, nil
}

// Skipped describes the parts of a session's log that could not be read.
func (s *Side) Skipped() []string {
	if s.log == nil {
		return nil
	}
	return tree.Skipped(s.log)
}

func (s *Side) openFixture(dir string) error {
	fixture, err := fixtures.Load(dir)
	if err != nil {
		return err
	}
	s.Kind, s.recording = kindFixture, fixture.Recording()
	s.played = s.recording[max(0, fixture.ReplayFrom-1):]
	return nil
}

var errNoTrial = errors.New("not a trial of any run")

// openTrial looks in the folders above for a run that lists this one.
func (s *Side) openTrial() error {
	dir, err := filepath.Abs(s.Path)
	if err != nil || !disk.Exists(dir, layout.Session) {
		return errNoTrial
	}
	for root := filepath.Dir(dir); root != filepath.Dir(root); root = filepath.Dir(root) {
		if !strings.HasPrefix(dir, filepath.Join(root, layout.Trials)+string(filepath.Separator)) {
			continue
		}
		run, err := record.Open(root)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if at := slices.IndexFunc(run.Trials, func(t record.Trial) bool { return filepath.Join(root, t.Dir) == dir }); at >= 0 {
			return s.readTrial(run, run.Trials[at])
		}
	}
	return errNoTrial
}

func (s *Side) readTrial(run *record.Run, trial record.Trial) error {
	fixture, err := run.Original(trial.Suite, trial.Case)
	if err != nil {
		return fmt.Errorf("%s: cannot read the run's copy of its fixture: %w", s.Path, err)
	}
	if s.played, err = run.Replay(trial); err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
	}
	s.Kind, s.Model, s.recording = kindTrial, trial.Model, fixture.Recording()
	if suite := run.Suite(trial.Suite); suite != nil {
		s.options = trial.CompareOptions(suite.Settings)
	}
	for i, turn := range s.played {
		if turn.Number != s.played[0].Number+i || turn.Number < 1 || turn.Number > len(s.recording) {
			return fmt.Errorf("%s: turn %d does not fit its fixture; the run's folder is damaged", s.Path, turn.Number)
		}
	}
	return nil
}

func (s *Side) openSession() (err error) {
	if s.log, err = formats.Read(s.Path); err != nil {
		return err
	}
	s.Kind = kindSession
	s.sketch(s.log.Turns())
	return nil
}

// sketch gives a session's turns the files that its log shows.
func (s *Side) sketch(turns []session.Turn) {
	s.played, s.unseen = make([]fixtures.Turn, len(turns)), nil
	for i, turn := range turns {
		s.played[i].Turn = turn
	}
	if paths, _ := patch.Paths([]byte(s.log.FinalDiff)); len(paths) > 0 && len(turns) > 0 {
		s.played[len(turns)-1].After = fixtures.Tree{Diff: []byte(s.log.FinalDiff), Trust: fixtures.Estimated}
		return
	}
	drawn := sketch.Of(turns, s.log.Dir)
	for i := range turns {
		s.played[i].After = drawn.Tree(i)
	}
	s.unseen = drawn.Unseen
}
