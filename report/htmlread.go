package report

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/text/clip"
	"replaybench/runner/record"
)

const longestCheckOutput = 16 << 10

// A trialReader turns the files of trials into parts, and does what they have in
// common once. It is safe for concurrent use.
type trialReader struct {
	run            *record.Run
	originals      memo[caseKey, *original]
	diffs, outputs memo[[sha256.Size]byte, part]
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
			offers = append(offers, offer{r.checkOutput(output), &shown.Checks[i].Output})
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
	offers = append(offers, offer{r.diff(replay[len(replay)-1].After.Diff), &shown.ReplayDiff})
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
	return r.originals.get(caseKey{t.Suite, t.Case}, func() *original {
		f, err := r.run.Original(t.Suite, t.Case)
		if err != nil {
			return &original{err: err}
		}
		o := &original{turns: f.Recording()}
		if f.Final.Known() {
			o.diff = r.diff(f.Final.Diff)
		}
		return o
	})
}

func (r *trialReader) diff(diff []byte) part {
	return r.diffs.get(sha256.Sum256(diff), func() part { return newPart(newPageDiff(diff)) })
}

func (r *trialReader) checkOutput(output []byte) part {
	return r.outputs.get(sha256.Sum256(output), func() part {
		ends := clip.NewBuffer(longestCheckOutput)
		_, _ = ends.Write([]byte(clean(string(output))))
		return newPart(ends.String())
	})
}
