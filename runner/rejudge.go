package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/git/patch"
	"replaybench/internal/redact"
	"replaybench/internal/workspace"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
	"replaybench/suites"
)

// Rejudge is [Merge] under other judges: it has the stored trials judged, into a new run,
// and replays none. Each of today stands for the run's suite of its name, and gives that
// its judge, its repository and, for a fixture that has not changed, its requirements.
// Of the options it uses Jobs, the budgets, Sandbox, Warn and Progress.
func Rejudge(ctx context.Context, dirs []string, today []*suites.Suite, m MergeOptions, o Options) (*record.Run, error) {
	o.complete()
	parts, err := openParts(dirs, m.Regrade != nil, true)
	if err != nil {
		return nil, err
	}
	run, err := mergedRun(parts, m)
	if err != nil {
		return nil, err
	}
	o.Out, o.Shard = run.Dir, record.Shard{}
	space, err := openWorkspace(ctx, today, o, dirs...)
	if err != nil {
		return nil, err
	}
	defer closeWorkspace(ctx, space, o)
	p, err := replan(run, parts, today, space)
	if err != nil {
		return nil, err
	}
	engines := newEngineSet(p, space.Sandbox, o)
	if err := engines.openJudges(ctx, p, o); err != nil {
		return nil, err
	}
	run.Plan = maskPlan(p.Plan)
	err = writeMerged(run, parts, isAnswer, func(s *store) string {
		s.secrets, s.load = secretsOf(p.Plan), p.loader(run)
		return newPanel(p, s, engines, space, o).catchUp(ctx, slices.DeleteFunc(p.judgedCases(record.Shard{}), func(key caseKey) bool {
			return !slices.ContainsFunc(run.Trials, func(t record.Trial) bool { return t.Replayed() && caseKey{t.Suite, t.Case} == key })
		}))
	})
	if err != nil {
		return nil, err
	}
	return run, nil
}

// replan returns the plan of a stored run, under today's judges.
func replan(run *record.Run, parts []*record.Run, today []*suites.Suite, space *workspace.Workspace) (*plan, error) {
	p := emptyPlan(nil)
	p.Plan = run.Plan
	for i := range p.Suites {
		planned := &p.Suites[i]
		at := slices.IndexFunc(today, func(s *suites.Suite) bool { return s.Name == planned.Name })
		if at < 0 {
			return nil, fmt.Errorf("no suite was given for the run's suite %q", planned.Name)
		}
		s := new(*today[at])
		setJudge(planned, s)
		// The stored settings are masked, so today's are taken where they are the same.
		if len(differingKeys(maskPlan(record.Plan{Suites: []record.Suite{{Settings: s.Settings}}}).Suites[0].Settings, planned.Settings)) > 0 {
			s.Settings = planned.Settings
		}
		p.suites = append(p.suites, s)
		for _, original := range planned.Cases {
			part := slices.IndexFunc(parts, func(r *record.Run) bool { return r.Shard.Count == 0 || r.Shard.Index == original.Shard })
			if part < 0 || planned.Judge == nil || excludedIn(parts, caseKey{s.Name, original.Name}) {
				continue
			}
			if err := p.addStored(s, original, parts[part], space); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// excludedIn reports whether a case was excluded after its run began. No judge is paid for it.
func excludedIn(parts []*record.Run, key caseKey) bool {
	return slices.ContainsFunc(parts, func(part *record.Run) bool {
		return slices.ContainsFunc(part.LeftOut, func(l record.LeftOut) bool { return l.Excluded && caseKey{l.Suite, l.Name} == key })
	})
}

// addStored adds a stored run's case: today's fixture if it is unchanged, or else the run's copy.
func (p *plan) addStored(s *suites.Suite, original record.Original, from *record.Run, space *workspace.Workspace) (err error) {
	var f *fixtures.Fixture
	if at := slices.IndexFunc(s.Cases, func(c suites.Case) bool { return c.Name == original.Name && digestOf(c.Fixture) == original.Digest }); at >= 0 {
		f = s.Cases[at].Fixture
	} else if f, err = from.Original(s.Name, original.Name); errors.Is(err, fs.ErrNotExist) {
		// A killed run has not copied the cases that it did not reach.
		return nil
	} else if err != nil {
		return err
	} else if err := mend(f, s, space); err != nil {
		return fmt.Errorf("%s/%s starts at commit %.7s: %w; run this in a clone that has it, or give --suite FILE", s.Name, original.Name, f.Base, err)
	}
	key := caseKey{s.Name, original.Name}
	if p.cases[key], err = trial.NewCase(s, f); err != nil {
		return err
	}
	p.fixtures[key] = f
	return checkQuotes(p.cases[key], f.Review)
}

// mend makes the diffs of a run's masked copy of a fixture apply again.
func mend(f *fixtures.Fixture, s *suites.Suite, space *workspace.Workspace) error {
	if f.Base != "" && s.Repo == "" {
		return errors.New("there is no repository here")
	}
	recipe := workspace.Recipe{Repo: s.Repo, Base: f.Base, Start: f.Start.Diff}
	var problems []error
	mended := func(tree fixtures.Tree) fixtures.Tree {
		start, changes, err := space.Between(recipe, nil, tree.Diff)
		if problems = append(problems, err); redact.Masked(string(tree.Diff)) {
			tree.Diff = patch.Format(changes)
		}
		if redact.Masked(string(recipe.Start)) {
			f.Start.Diff = start
		}
		return tree
	}
	f.Final = mended(f.Final)
	for turn, tree := range f.Turns {
		f.Turns[turn] = mended(tree)
	}
	return cmp.Or(problems...)
}
