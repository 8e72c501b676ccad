package runner

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/disk/layout"
	"replaybench/runner/internal/engine/provider"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
	"replaybench/suites"
)

type caseKey struct{ suite, name string }

// A plan is a record.Plan together with the cases that it names.
type plan struct {
	record.Plan
	// masked is the plan as it is stored and compared.
	masked record.Plan
	// origins holds what is known of where each model's trials will come from.
	origins  map[*suites.Model]record.Origin
	suites   []*suites.Suite
	cases    map[caseKey]*trial.Case
	fixtures map[caseKey]*fixtures.Fixture
}

func newPlan(all []*suites.Suite, o Options) (*plan, error) {
	if shard := o.Shard; o.Jobs < 0 || o.Trials < 0 || shard != (record.Shard{}) && (shard.Index < 1 || shard.Index > shard.Count) {
		return nil, errors.New("jobs and trials cannot be negative, and shards count from 1 to their number")
	}
	p := &plan{Plan: record.Plan{Trials: o.Trials}, suites: all, cases: map[caseKey]*trial.Case{}, fixtures: map[caseKey]*fixtures.Fixture{}}
	var problems []error
	// In order of name, so that the order of arguments makes no other plan.
	for _, s := range slices.SortedFunc(slices.Values(all), func(a, b *suites.Suite) int { return cmp.Compare(a.Name, b.Name) }) {
		planned := record.Suite{Name: s.Name, Path: filepath.ToSlash(s.Path), Models: s.Models, Baseline: s.Baseline, Settings: s.Settings}
		problems = append(problems, checkModels(&planned))
		for _, c := range s.Cases {
			problems = append(problems, p.addCase(&planned, s, c, o))
		}
		if len(planned.Cases) > 0 {
			p.Suites = append(p.Suites, planned)
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	if len(p.Suites) == 0 {
		return nil, errors.New("there is no case to replay")
	}
	p.deal(o.Shard.Count)
	p.masked, p.origins = maskPlan(p.Plan), map[*suites.Model]record.Origin{}
	secrets := secretsOf(p.Plan)
	for i := range p.Suites {
		for _, m := range modelsOf(&p.Suites[i]) {
			if api := apiOf(*m); api != "" {
				p.origins[m] = record.Origin{Address: secrets.Text(provider.Address(api, *m))}
			}
		}
	}
	return p, nil
}

// model returns the model of an arm with its settings unmasked, or nil.
func (p *plan) model(arm armKey) *suites.Model {
	for i := range p.Suites {
		s := &p.Suites[i]
		for _, m := range modelsOf(s) {
			if s.Name == arm.suite && m.Name == arm.model && (m == s.Baseline) == (arm.role == record.Baseline) {
				return m
			}
		}
	}
	return nil
}

// modelsOf returns a suite's candidates, and then its baseline.
func modelsOf(s *record.Suite) (models []*suites.Model) {
	for i := range s.Models {
		models = append(models, &s.Models[i])
	}
	if s.Baseline != nil {
		models = append(models, s.Baseline)
	}
	return models
}

func checkModels(s *record.Suite) error {
	if len(s.Models) == 0 {
		return fmt.Errorf("%s: the suite has no model", s.Path)
	}
	for _, m := range modelsOf(s) {
		if first := s.Models[0]; m.SelfCheck() != first.SelfCheck() {
			return fmt.Errorf("%s: %s and %s cannot be compared, since only one of them is a model; "+
				"name real models with --model and --baseline, or run the self-check with --baseline none", s.Path, first.Name, m.Name)
		}
	}
	return nil
}

func (p *plan) addCase(planned *record.Suite, s *suites.Suite, c suites.Case, o Options) error {
	prepared, err := trial.NewCase(s, c.Fixture)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", s.Path, err)
	case prepared == nil:
		o.Warn(fmt.Sprintf("%s/%s ends before turn %d, and is left out", s.Name, c.Name, s.Settings.FromTurn))
		return nil
	case !c.Final.Known() && len(s.Models) > 0 && s.Models[0].SelfCheck():
		return fmt.Errorf("%s: fixture %q has no final.diff for %s to redo; add one, or name a model with --model", s.Path, c.Name, s.Models[0].Name)
	}
	sum := sha256.New()
	content := *c.Fixture
	content.Description, content.Source = "", fixtures.Source{}
	if err := json.NewEncoder(sum).Encode(content); err != nil {
		return fmt.Errorf("%s: %w", c.Dir, err)
	}
	key := caseKey{s.Name, c.Name}
	p.cases[key], p.fixtures[key] = prepared, c.Fixture
	planned.Cases = append(planned.Cases, record.Original{
		Name: c.Name, Digest: hex.EncodeToString(sum.Sum(nil)[:16]), Tree: cmp.Or(c.Final.Trust, fixtures.Unknown), Dir: layout.CaseDir(s.Name, c.Name),
	})
	return nil
}

// deal gives each case to a shard: the longest first, each to the shard that has
// the least so far. It goes by the fixtures alone, so every machine agrees.
func (p *plan) deal(shards int) {
	if shards == 0 {
		return
	}
	type weighed struct {
		*record.Original
		weight int
	}
	var cases []weighed
	for i := range p.Suites {
		s := &p.Suites[i]
		for j := range s.Cases {
			requests := 0
			for _, turn := range p.cases[caseKey{s.Name, s.Cases[j].Name}].Replayed() {
				requests += 1 + len(turn.Calls)
			}
			cases = append(cases, weighed{&s.Cases[j], requests * len(modelsOf(s))})
		}
	}
	slices.SortStableFunc(cases, func(a, b weighed) int { return cmp.Or(b.weight-a.weight, cmp.Compare(a.Name, b.Name)) })
	loads := make([]int, min(shards, len(cases)))
	for _, c := range cases {
		lightest := slices.Index(loads, slices.Min(loads))
		c.Shard, loads[lightest] = lightest+1, loads[lightest]+c.weight
	}
}
