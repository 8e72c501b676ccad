package runner

import (
	"errors"
	"fmt"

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
}

// openEngines finds every missing key and price before any model is called.
func openEngines(p *plan, o Options) (*engineSet, error) {
	set := &engineSet{of: map[*suites.Model]engine.Engine{}}
	var problems []error
	var keyNames []string
	reported := map[string]bool{}
	for i := range p.Suites {
		for _, m := range modelsOf(&p.Suites[i]) {
			e, err := set.open(*m)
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

func (s *engineSet) open(m suites.Model) (engine.Engine, error) {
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
