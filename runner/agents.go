package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"replaybench/internal/sandbox"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/hosted"
	"replaybench/runner/internal/hosted/acpagent"
	"replaybench/runner/internal/hosted/claudecode"
	"replaybench/runner/internal/hosted/codex"
	"replaybench/runner/internal/hosted/command"
	"replaybench/runner/internal/relay"
	"replaybench/suites"
)

// knownCLIs are the agents that an engine names by itself.
var knownCLIs = map[string]struct{ program, npmPackage, api string }{
	suites.ClaudeCode: {"claude", "@anthropic-ai/claude-code", suites.Anthropic},
	suites.Codex:      {"codex", "@openai/codex", suites.OpenAI},
}

var drivers = map[string]func(*hosted.Host) hosted.Driver{
	suites.ClaudeCode: claudecode.Drive, suites.Codex: codex.Drive, suites.ACP: acpagent.Drive, suites.Command: command.Drive,
}

// openHosted returns the engine of a model whose agent is another program.
func (s *engineSet) openHosted(ctx context.Context, m suites.Model, suite *suites.Suite) (engine.Engine, error) {
	config := hosted.Config{Model: m, Network: suite.Settings.Network}
	api := m.Provider
	if cli, known := knownCLIs[m.Engine]; known {
		api = cli.api
	}
	var keyErr error
	switch {
	case api != "":
		config.Relay = &relay.Config{API: api, Model: m.ID, AnswersAs: m.AnswersAs, Network: config.Network}
		config.Relay.Endpoint, keyErr = s.providers.Resolve(api, m)
	case m.Engine == suites.ACP && !config.Network:
		keyErr = fmt.Errorf("model %s could reach no model API; make it a candidate with \"provider: anthropic\" or \"provider: openai\" in %s, "+
			"or set \"network: true\" if the agent needs no key", m.Name, suite.Path)
	}
	if err := errors.Join(keyErr, s.findProgram(ctx, &config, suite)); err != nil {
		return nil, err
	}
	return hosted.Engine{Config: config, Drive: drivers[m.Engine]}, nil
}

// findProgram fills in the agent's program and, for a known CLI, its version.
func (s *engineSet) findProgram(ctx context.Context, config *hosted.Config, suite *suites.Suite) (err error) {
	line, remedy := config.Model.Command, "install it outside your checkout, or correct \"command\""
	cli, known := knownCLIs[config.Model.Engine]
	if known {
		remedy = fmt.Sprintf("run \"npm install --global %s\" with its install scripts allowed, or name the program in a candidate's \"command\"", cli.npmPackage)
	}
	if len(line) == 0 {
		line = []string{cli.program}
	}
	config.Program, err = hosted.Find(line, filepath.Dir(suite.Path), s.checkouts)
	if err == nil && known {
		config.Version, err = config.AskVersion(ctx, sandbox.Config{Mode: s.sandbox, Deny: s.checkouts, Allow: suite.ReadablePaths()})
	}
	if err != nil {
		return fmt.Errorf("model %s: %w; %s", config.Model.Name, err, remedy)
	}
	return nil
}
