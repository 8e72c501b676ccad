package runner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"replaybench/fixtures"
	"replaybench/internal/disk"
	"replaybench/internal/text/words"
	"replaybench/runner/internal/grade"
	"replaybench/runner/internal/journal"
	"replaybench/runner/record"
)

// MergeOptions say where a merged run goes and how it is graded.
type MergeOptions struct {
	// Out is the new run's folder. The default is one under .replaybench/runs.
	Out string
	// Regrade may change the Likeness, Ignore, Forbid and Limits.Drift of the new
	// run's suites, before its trials are graded.
	Regrade func(*record.Run) error
}

// Merge joins the shards of one run, or takes one whole run, and stores the result
// as a new run. Trials that were graded under other settings are graded again. It
// calls no model and needs no repository. A missing shard is named in the run's Notes
// and keeps it from passing; a repeated or foreign one is an error.
//
// One run with no options is returned as it is, after taking in any trials that
// it ended before being killed.
func Merge(dirs []string, o MergeOptions) (*record.Run, error) {
	parts, err := openParts(dirs, o.Regrade != nil)
	if err != nil {
		return nil, err
	}
	if only := parts[0]; len(parts) == 1 && o.Regrade == nil && (o.Out == "" && only.Shard.Count == 0 || disk.Same(o.Out, only.Dir)) {
		return recoverRun(only)
	}
	run := *parts[0]
	run.ID, run.Shard, run.From, run.Trials, run.LeftOut = newID(), record.Shard{}, nil, nil, nil
	run.Plan = maskPlan(run.Plan)
	if o.Regrade != nil {
		if err := o.Regrade(&run); err != nil {
			return nil, err
		}
	}
	if run.Dir, err = chooseFolder(o.Out, false); err != nil {
		return nil, err
	}
	if err := writeMerged(&run, parts); err != nil {
		return nil, err
	}
	return &run, nil
}

// openParts opens the shards of one run. They may differ in how they grade only if
// the merge is told how to.
func openParts(dirs []string, regraded bool) (parts []*record.Run, err error) {
	if len(dirs) == 0 {
		return nil, errors.New("there is no run to report")
	}
	for _, dir := range dirs {
		part, err := record.Open(dir)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
		first := parts[0]
		twin := parts[slices.IndexFunc(parts, func(p *record.Run) bool { return p.Shard == part.Shard })]
		switch found := mismatches(maskPlan(first.Plan), maskPlan(part.Plan)); {
		case len(dirs) > 1 && part.Shard.Count == 0:
			return nil, fmt.Errorf("%s is a whole run, not a shard; report it alone", dir)
		case part.Shard.Count != first.Shard.Count:
			return nil, fmt.Errorf("%s is a foreign shard: it is one of %d, and %s is one of %d; leave it out", dir, part.Shard.Count, first.Dir, first.Shard.Count)
		case len(found) > 0:
			return nil, fmt.Errorf("%s is a foreign shard: it differs from %s in %s; run it again as the others were run", dir, first.Dir, listMismatches(found))
		case !regraded && !slices.EqualFunc(first.Plan.Suites, part.Plan.Suites, gradedAlike):
			return nil, fmt.Errorf("%s and %s were graded under different settings; give --suite FILE to grade both by that file's", first.Dir, dir)
		case twin != part:
			return nil, fmt.Errorf("shard %d/%d is repeated, in %s and %s; give each shard once", part.Shard.Index, part.Shard.Count, twin.Dir, dir)
		}
	}
	return parts, nil
}

func gradedAlike(a, b record.Suite) bool { return grade.Digest(a.Settings) == grade.Digest(b.Settings) }

// recoverRun brings the run.json of a killed run up to its journal.
func recoverRun(run *record.Run) (_ *record.Run, err error) {
	if !run.Ended.IsZero() {
		return run, nil
	}
	out, run, err := journal.Lock(run.Dir)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	if run.Trials, err = out.Recover(); err != nil {
		return nil, err
	}
	if err := storeFrom(run, out, run).refresh(); err != nil {
		return nil, err
	}
	decide(run, false)
	return run, out.Save(run)
}

func writeMerged(run *record.Run, parts []*record.Run) (err error) {
	out, old, err := journal.Lock(run.Dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Close()) }()
	// Only an earlier report of these same parts is replaced, so no trial is lost.
	lacked := func(id string) bool {
		return !slices.ContainsFunc(parts, func(p *record.Run) bool { return p.ID == id })
	}
	if old != nil && (len(old.From) == 0 || slices.ContainsFunc(old.From, lacked)) {
		return fmt.Errorf("%s already holds a run; choose another --out", run.Dir)
	}
	finished := true
	for _, part := range parts {
		run.From, run.Sandbox = append(run.From, part.ID), weaker(run.Sandbox, part.Sandbox)
		run.LeftOut = append(run.LeftOut, neverTried(part)...)
		run.Started = slices.MinFunc([]time.Time{run.Started, part.Started}, time.Time.Compare)
		run.Ended = slices.MaxFunc([]time.Time{run.Ended, part.Ended}, time.Time.Compare)
		finished = finished && !part.Ended.IsZero() && !slices.ContainsFunc(part.Models, func(m record.Model) bool { return len(m.Doubts) > 0 })
	}
	// Should copying fail, the folder is known as a report's and can be used again.
	decide(run, false)
	if err := errors.Join(out.Save(run), out.Clear()); err != nil {
		return err
	}
	for _, part := range parts {
		s := storeFrom(part, out, run)
		if _, err := journal.Read(part.Dir, func(e journal.Entry) error { return s.adopt(e.Trial, e) }); err != nil {
			return fmt.Errorf("%s: %w", part.Dir, err)
		}
	}
	decide(run, finished)
	if missing := missingShards(parts); len(missing) > 0 {
		run.Verdict = worse(run.Verdict, record.Inconclusive)
		run.Notes = append([]string{"missing shard " + words.List(missing, 20) + "; run it and merge again"}, run.Notes...)
	}
	return out.Save(run)
}

func missingShards(parts []*record.Run) (missing []string) {
	count := parts[0].Shard.Count
	for index := 1; index <= min(count, 1<<16); index++ {
		if !slices.ContainsFunc(parts, func(p *record.Run) bool { return p.Shard.Index == index }) {
			missing = append(missing, strconv.Itoa(index)+"/"+strconv.Itoa(count))
		}
	}
	return missing
}

// storeFrom returns a store of a run that takes its cases from the copies in a stored one.
func storeFrom(from *record.Run, out *journal.Folder, run *record.Run) *store {
	load := func(key caseKey) (*fixtures.Fixture, error) { return from.Original(key.suite, key.name) }
	return &store{Folder: out, run: run, secrets: secretsOf(from.Plan), load: load}
}
