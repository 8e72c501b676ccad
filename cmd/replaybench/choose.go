package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"replaybench/internal/text/words"
	"replaybench/suites"
)

// choose narrows the suites to the cases that --only names, and lays the flags
// over each suite's own settings.
func (f *runFlags) choose(all []*suites.Suite) ([]*suites.Suite, error) {
	for _, glob := range f.only {
		var names []string
		found := false
		for _, s := range all {
			for _, c := range s.Cases {
				names, found = append(names, c.Name), found || matches(glob, s, c)
			}
		}
		if !found {
			return nil, fmt.Errorf("--only %s matches no case; there are %s", glob, words.List(names, 10))
		}
	}
	var chosen []*suites.Suite
	for _, s := range all {
		s.Cases = slices.DeleteFunc(s.Cases, func(c suites.Case) bool {
			return len(f.only) > 0 && !slices.ContainsFunc(f.only, func(glob string) bool { return matches(glob, s, c) })
		})
		if len(s.Cases) == 0 {
			continue
		}
		s.Settings.Mode, s.Settings.FromTurn = cmp.Or(suites.Mode(f.mode), s.Settings.Mode), cmp.Or(f.fromTurn, s.Settings.FromTurn)
		if err := f.chooseModels(s); err != nil {
			return nil, err
		}
		if f.judge != "" {
			if err := s.SetJudge(f.judge); err != nil {
				return nil, fmt.Errorf("--judge, for %s: %w", s.Path, err)
			}
		}
		chosen = append(chosen, s)
	}
	return chosen, nil
}

func matches(glob string, s *suites.Suite, c suites.Case) bool {
	return slices.ContainsFunc([]string{c.Name, s.Name + "/" + c.Name}, func(name string) bool {
		matched, _ := doublestar.Match(glob, name)
		return matched || glob == name
	})
}

func (f *runFlags) chooseModels(s *suites.Suite) error {
	if len(f.models) > 0 {
		s.Models = nil
	}
	for i, name := range f.models {
		m, err := s.Model(name)
		if err != nil {
			return fmt.Errorf("--model, for %s: %w", s.Path, err)
		}
		if slices.Index(f.models, name) == i {
			s.Models = append(s.Models, m)
		}
	}
	switch {
	case f.baseline == "none":
		s.Baseline = nil
	case f.baseline != "":
		m, err := s.Model(f.baseline)
		if err != nil {
			return fmt.Errorf("--baseline, for %s: %w", s.Path, err)
		}
		s.Baseline = &m
	case f.baselineRef != "":
		return f.baselineAtRef(s)
	}
	return nil
}

func (f *runFlags) baselineAtRef(s *suites.Suite) error {
	m, err := s.ModelAt(f.baselineRef)
	switch {
	case err != nil:
		return fmt.Errorf("--baseline-ref: %w", err)
	case m == nil || m.SelfCheck():
		if !s.Models[0].SelfCheck() {
			f.options.Warn(fmt.Sprintf("%s names no model at %s, so it takes no baseline from there", s.Path, f.baselineRef))
		}
	case s.Models[0].SelfCheck():
		return fmt.Errorf("%s named %s at %s, and would now test no model; name one, or drop --baseline-ref", s.Path, m.Name, f.baselineRef)
	default:
		// A candidate may have kept its name and changed its settings.
		if slices.ContainsFunc(s.Models, func(other suites.Model) bool { return other.Name == m.Name }) {
			m.Name += "@" + f.baselineRef
		}
		s.Baseline = m
	}
	return nil
}
