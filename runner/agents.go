package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/engine/cli"
	"replaybench/runner/internal/engine/cli/acpagent"
	"replaybench/runner/internal/engine/cli/claudecode"
	"replaybench/runner/internal/engine/cli/codex"
	"replaybench/runner/internal/engine/cli/command"
	"replaybench/runner/internal/engine/relay"
	"replaybench/runner/record"
	"replaybench/suites"
)

// knownCLIs are the agents that an engine names by itself.
var knownCLIs = map[string]struct{ program, npmPackage string }{
	suites.ClaudeCode: {"claude", "@anthropic-ai/claude-code"},
	suites.Codex:      {"codex", "@openai/codex"},
}

var drivers = map[string]func(*cli.Host) cli.Driver{
	suites.ClaudeCode: claudecode.Drive, suites.Codex: codex.Drive, suites.ACP: acpagent.Drive, suites.Command: command.Drive,
}

// openCLI returns the engine of a model whose agent is another program.
func (s *engineSet) openCLI(ctx context.Context, m suites.Model, suite *suites.Suite, origin *record.Origin) (engine.Engine, error) {
	config := cli.Config{Model: m, Network: suite.Settings.Network}
	var keyErr error
	switch api := apiOf(m); {
	case api != "":
		config.Relay = &relay.Config{API: api, Model: m.ID, AnswersAs: m.AnswersAs, Network: config.Network}
		config.Relay.Endpoint, keyErr = s.endpoint(m)
	case m.Engine == suites.ACP && !config.Network:
		keyErr = fmt.Errorf("model %s could reach no model API; make it a candidate with \"provider: anthropic\" or \"provider: openai\" in %s, "+
			"or set \"network: true\" if the agent needs no key", m.Name, suite.Path)
	default:
		config.Meter = s.budget.Meter(m)
	}
	if err := errors.Join(keyErr, s.findProgram(ctx, &config, suite, origin)); err != nil {
		return nil, err
	}
	return cli.Engine{Config: config, Drive: drivers[m.Engine]}, nil
}

// findProgram fills in the agent's program and its version, or else its digest.
func (s *engineSet) findProgram(ctx context.Context, config *cli.Config, suite *suites.Suite, origin *record.Origin) (err error) {
	line, remedy := config.Model.Command, "install it outside your checkout, or correct \"command\""
	found, known := knownCLIs[config.Model.Engine]
	if known {
		remedy = fmt.Sprintf("run \"npm install --global %s\" with its install scripts allowed, or name the program in a candidate's \"command\"", found.npmPackage)
	}
	if len(line) == 0 {
		line = []string{found.program}
	}
	config.Program, err = cli.Find(line, filepath.Dir(suite.Path), s.checkouts)
	if err == nil && known {
		config.Version, err = config.AskVersion(ctx, s.sandbox)
		origin.AgentVersion = config.Version
	} else if err == nil {
		origin.AgentDigest, err = config.Program.Digest(suite.ReadablePaths())
	}
	if err != nil {
		return fmt.Errorf("model %s: %w; %s", config.Model.Name, err, remedy)
	}
	return nil
}
