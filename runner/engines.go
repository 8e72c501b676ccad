package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"replaybench/internal/sandbox"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/engine/builtin"
	"replaybench/runner/internal/engine/builtin/anthropicapi"
	"replaybench/runner/internal/engine/builtin/chat"
	"replaybench/runner/internal/engine/builtin/openaiapi"
	"replaybench/runner/internal/engine/provider"
	"replaybench/runner/internal/engine/selfcheck"
	"replaybench/runner/record"
	"replaybench/suites"
)

// engineSet holds the engine of each model in a plan.
type engineSet struct {
	of        map[*suites.Model]engine.Engine
	providers provider.Directory
	budget    *provider.Budget
	// sandbox is the run's, and checkouts are the repositories that it hides.
	sandbox   *sandbox.Sandbox
	checkouts []string
}

// openEngines finds every missing key, program and price before any model is called.
// It adds each agent's version to the plan's origins.
func openEngines(ctx context.Context, p *plan, fence *sandbox.Sandbox, o Options) (*engineSet, error) {
	// Shards cannot see each other's spending, so each gets its part of the budget.
	parts := max(o.Shard.Count, 1)
	budget := provider.NewBudget(o.Budget/float64(parts), (o.TokenBudget+int64(parts)-1)/int64(parts))
	set := &engineSet{of: map[*suites.Model]engine.Engine{}, budget: budget, sandbox: fence}
	for _, s := range p.suites {
		if s.Repo != "" {
			set.checkouts = append(set.checkouts, s.Repo)
		}
	}
	var problems []error
	reported := map[string]bool{}
	for i := range p.Suites {
		suite := p.suites[slices.IndexFunc(p.suites, func(s *suites.Suite) bool { return s.Name == p.Suites[i].Name })]
		for _, m := range modelsOf(&p.Suites[i]) {
			if missing := fence.Missing(); missing != nil && !m.SelfCheck() {
				return nil, fmt.Errorf("%s would get a shell, and %w; or give --sandbox off to let it read and write all that you can", m.Name, missing)
			}
			origin := p.origins[m]
			e, err := set.open(ctx, *m, suite, &origin)
			if err == nil && o.Budget > 0 && m.Price == nil && !m.SelfCheck() {
				err = fmt.Errorf("--budget needs the price of %s; add it under \"prices:\" in %s, or use --token-budget", m.Name, p.Suites[i].Path)
			}
			if err != nil && !reported[err.Error()] {
				problems, reported[err.Error()] = append(problems, err), true
			}
			set.of[m], p.origins[m] = e, origin
		}
	}
	return set, errors.Join(problems...)
}

// apiOf returns the API that a model is asked through, or "" if we give it none.
func apiOf(m suites.Model) string {
	switch m.Engine {
	case suites.Anthropic, suites.ClaudeCode:
		return suites.Anthropic
	case suites.OpenAI, suites.OpenAIChat, suites.Codex:
		return suites.OpenAI
	default:
		return m.Provider
	}
}

func (s *engineSet) endpoint(m suites.Model) (provider.Endpoint, error) {
	endpoint, err := s.providers.Resolve(apiOf(m), m)
	endpoint.Meter = s.budget.Meter(m)
	return endpoint, err
}

func (s *engineSet) open(ctx context.Context, m suites.Model, suite *suites.Suite, origin *record.Origin) (engine.Engine, error) {
	switch m.Engine {
	case suites.Recorded:
		return selfcheck.Recorded, nil
	case suites.Mutant:
		return selfcheck.Mutant, nil
	case suites.Anthropic:
		return s.builtIn(m, origin, anthropicapi.New)
	case suites.OpenAI:
		return s.builtIn(m, origin, openaiapi.NewResponses)
	case suites.OpenAIChat:
		return s.builtIn(m, origin, openaiapi.NewCompletions)
	case suites.ClaudeCode, suites.Codex, suites.ACP, suites.Command:
		return s.openCLI(ctx, m, suite, origin)
	default:
		return nil, fmt.Errorf("model %s: there is no engine %q", m.Name, m.Engine)
	}
}

func (s *engineSet) builtIn(m suites.Model, origin *record.Origin, connect func(provider.Endpoint, suites.Model) chat.API) (engine.Engine, error) {
	endpoint, err := s.endpoint(m)
	if err != nil {
		return nil, err
	}
	origin.AgentDigest = builtin.Digest()
	return builtin.Engine{API: connect(endpoint, m), Endpoint: endpoint, Model: m}, nil
}
