package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"replaybench/internal/text"
	"replaybench/internal/text/words"
	"replaybench/internal/workspace"
	"replaybench/runner/internal/engine/cli"
	"replaybench/runner/internal/judge"
	"replaybench/runner/record"
	"replaybench/suites"
)

// judgeOf returns a suite's judge, or nil, and its role if it judges only by default.
// A command is never one by default, since it may not know how to answer.
func judgeOf(s *suites.Suite) (m *suites.Model, byDefault record.Role) {
	switch {
	case s.Judge != nil || s.NoJudge:
		return s.Judge, ""
	case s.Baseline != nil:
		m, byDefault = s.Baseline, record.Baseline
	case len(s.Models) > 0:
		m, byDefault = &s.Models[0], record.Candidate
	}
	if m == nil || m.SelfCheck() || m.Engine == suites.Command {
		return nil, ""
	}
	return new(*m), byDefault
}

// setJudge plans the judge that a suite has.
func setJudge(planned *record.Suite, s *suites.Suite) {
	planned.Judge, planned.JudgeByDefault = judgeOf(s)
	planned.JudgeDigest = judgeDigest(s)
}

// judgeDigest changes with whatever makes a model another judge. It leaves out what
// differs from machine to machine, so that a proof can be committed. It is empty
// for a suite that has no judge.
func judgeDigest(s *suites.Suite) string {
	chosen, _ := judgeOf(s)
	if chosen == nil {
		return ""
	}
	m := *chosen
	program := ""
	// A program that cannot be found is reported when its engine is opened.
	if m.Engine == suites.Command {
		if found, err := cli.Find(m.Command, filepath.Dir(s.Path), nil); err == nil {
			program, _ = found.Digest(nil)
		}
	}
	m.Name, m.Rev, m.Price, m.APIKeyEnv = "", "", nil, ""
	return text.Hash(string(mustJSON(m)) + program + judge.Wording())
}

// lacksJudge reports whether a suite tests a model, has no judge, and did not ask to do without.
func lacksJudge(s *suites.Suite) bool {
	m, _ := judgeOf(s)
	return m == nil && !s.NoJudge && !s.Models[0].SelfCheck()
}

// checkJudged refuses a run that could go green on likeness alone. With a nil
// workspace, it looks only at the cases that have no check to run.
func (p *plan) checkJudged(ctx context.Context, space *workspace.Workspace, o Options) error {
	var problems []error
	for i := range p.Suites {
		planned := &p.Suites[i]
		if !lacksJudge(p.suite(planned.Name)) {
			continue
		}
		names := make([]string, len(planned.Cases))
		var jobs errgroup.Group
		jobs.SetLimit(o.Jobs)
		for n, c := range planned.Cases {
			key := caseKey{planned.Name, c.Name}
			if c.Shard != o.Shard.Index || !p.mayCount(key) || space == nil && p.cases[key].HasChecks() {
				continue
			}
			jobs.Go(func() error {
				// A case whose checks cannot run is an error of its trials, which say why.
				if by, _ := p.cases[key].Grader(ctx, space); by == record.ByLikeness {
					names[n] = c.Name
				}
				return nil
			})
		}
		_ = jobs.Wait()
		if names = slices.DeleteFunc(names, func(name string) bool { return name == "" }); len(names) > 0 {
			problems = append(problems, needsJudge(planned.Path, names...))
		}
	}
	return errors.Join(problems...)
}

func needsJudge(suite string, cases ...string) error {
	return fmt.Errorf("%s: there is no judge, since a command is never one by default, and no check covers all of %s; "+
		"name one with --judge MODEL or \"judge: MODEL\", or accept a grade by likeness, which cannot see a bug, with --judge none or \"judge: none\"",
		suite, words.List(cases, 5))
}
