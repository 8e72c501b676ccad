package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"replaybench/internal/secrets"
	"replaybench/runner/internal/agent"
	"replaybench/runner/internal/agent/anthropicapi"
	"replaybench/runner/internal/agent/chat"
	"replaybench/runner/internal/agent/openaiapi"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/provider"
	"replaybench/runner/internal/selfcheck"
	"replaybench/suites"
)

// engineSet holds the engine of each model in a plan.
type engineSet struct {
	of        map[*suites.Model]engine.Engine
	secrets   secrets.Set
	providers provider.Directory
	// sandbox is the run's mode, and checkouts are the repositories that it hides.
	sandbox   string
	checkouts []string
}

// openEngines finds every missing key, program and price before any model is called.
func openEngines(ctx context.Context, p *plan, o Options) (*engineSet, error) {
	set := &engineSet{of: map[*suites.Model]engine.Engine{}, sandbox: o.Sandbox}
	for _, s := range p.suites {
		if s.Repo != "" {
			set.checkouts = append(set.checkouts, s.Repo)
		}
	}
	var problems []error
	var keyNames []string
	reported := map[string]bool{}
	for i := range p.Suites {
		suite := p.suites[slices.IndexFunc(p.suites, func(s *suites.Suite) bool { return s.Name == p.Suites[i].Name })]
		for _, m := range modelsOf(&p.Suites[i]) {
			e, err := set.open(ctx, *m, suite)
			if err == nil && o.Budget > 0 && m.Price == nil && !m.SelfCheck() && m.Engine != suites.ClaudeCode {
				err = fmt.Errorf("--budget needs the price of %s; add it under \"prices:\" in %s, or use --token-budget", m.Name, p.Suites[i].Path)
			}
			if err != nil && !reported[err.Error()] {
				problems, reported[err.Error()] = append(problems, err), true
			}
			set.of[m], keyNames = e, append(keyNames, m.APIKeyEnv)
		}
	}
	set.secrets = secrets.FromEnvironment(keyNames...)
	return set, errors.Join(problems...)
}

func (s *engineSet) open(ctx context.Context, m suites.Model, suite *suites.Suite) (engine.Engine, error) {
	switch m.Engine {
	case suites.Recorded:
		return selfcheck.Recorded, nil
	case suites.Mutant:
		return selfcheck.Mutant, nil
	case suites.Anthropic:
		return s.builtIn(m, suites.Anthropic, anthropicapi.New)
	case suites.OpenAI:
		return s.builtIn(m, suites.OpenAI, openaiapi.NewResponses)
	case suites.OpenAIChat:
		return s.builtIn(m, suites.OpenAI, openaiapi.NewCompletions)
	case suites.ClaudeCode, suites.Codex, suites.ACP, suites.Command:
		return s.openHosted(ctx, m, suite)
	default:
		return nil, fmt.Errorf("model %s: there is no engine %q", m.Name, m.Engine)
	}
}

func (s *engineSet) builtIn(m suites.Model, api string, connect func(provider.Endpoint, suites.Model) chat.API) (engine.Engine, error) {
	endpoint, err := s.providers.Resolve(api, m)
	if err != nil {
		return nil, err
	}
	return agent.Engine{API: connect(endpoint, m), Gate: endpoint.Gate}, nil
}
