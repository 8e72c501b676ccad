package report

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"replaybench/fixtures"
	"replaybench/internal/text/clip"
	"replaybench/runner/record"
)

const longestCheckOutput = 16 << 10

// A trialReader turns the files of trials into parts, and reads each recording
// once. It is safe for concurrent use.
type trialReader struct {
	run       *record.Run
	originals sync.Map
}

// An original is a case's recording, or the reason that there is none.
type original struct {
	turns []fixtures.Turn
	diff  part
	err   error
}

// read offers a trial's parts, the most telling first. What cannot be read
// becomes one of the trial's problems.
func (r *trialReader) read(t record.Trial, shown *pageTrial) (offers []offer) {
	failed := func(what string, err error) bool {
		if err != nil {
			shown.Problems = append(shown.Problems, r.problem(what, err))
		}
		return err != nil
	}
	for i, check := range t.Checks {
		if check.Output == "" {
			continue
		}
		if output, err := r.run.ReadFile(t, check.Output); !failed("Cannot read a check's output", err) {
			offers = append(offers, offer{outputPart(output), &shown.Checks[i].Output})
		}
	}
	o := r.original(t)
	if !failed("Cannot read the original", o.err) && o.diff != "" {
		offers = append(offers, offer{o.diff, &shown.OriginalDiff})
	}
	replay, err := r.run.Replay(t)
	if failed("Cannot read the replay", err) || len(replay) == 0 {
		return offers
	}
	offers = append(offers, offer{newPart(newPageDiff(replay[len(replay)-1].After.Diff)), &shown.ReplayDiff})
	if o.err != nil {
		return offers
	}
	result, err := r.run.Comparison(t)
	if failed("Cannot compare the replay with its original", err) {
		return offers
	}
	return append(offers, sides(result, o.turns, replay, shown)...)
}

// problem words an error with no path from outside the run's folder.
func (r *trialReader) problem(what string, err error) string {
	why := err.Error()
	if missing, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		why = missing.Path + " is missing from the run's folder"
	}
	return pageLine(what + ": " + strings.ReplaceAll(why, filepath.Clean(r.run.Dir)+string(filepath.Separator), "") + ".")
}

func (r *trialReader) original(t record.Trial) *original {
	once, _ := r.originals.LoadOrStore(caseKey{t.Suite, t.Case}, sync.OnceValue(func() *original {
		f, err := r.run.Original(t.Suite, t.Case)
		if err != nil {
			return &original{err: err}
		}
		o := &original{turns: f.Recording()}
		if f.Final.Known() {
			o.diff = newPart(newPageDiff(f.Final.Diff))
		}
		return o
	}))
	return once.(func() *original)()
}

func outputPart(output []byte) part {
	ends := clip.NewBuffer(longestCheckOutput)
	_, _ = ends.Write([]byte(clean(string(output))))
	return newPart(ends.String())
}
