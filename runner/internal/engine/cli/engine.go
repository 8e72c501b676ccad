package cli

import (
	"context"

	"replaybench/internal/conversation"
	"replaybench/runner/internal/engine"
)

// A Driver is what one kind of agent adds to its host.
type Driver interface {
	Status() engine.Status
	// Play runs the program for one turn.
	Play(context.Context, engine.Turn) error
}

// Engine runs each trial's agent under a driver of its own.
type Engine struct {
	Config
	Drive func(*Host) Driver
}

// Start returns an agent that works in w.
func (e Engine) Start(_ context.Context, w engine.Environment) (engine.Agent, error) {
	host, err := e.open(w)
	if err != nil {
		return nil, err
	}
	return agent{host, e.Drive(host)}, nil
}

type agent struct {
	host *Host
	Driver
}

// Context returns nil: these agents read the repository's instructions themselves.
func (agent) Context() []conversation.Section { return nil }

func (a agent) Send(ctx context.Context, t engine.Turn) error { return a.host.turn(ctx, t, a.Play) }

func (a agent) Close() error { return a.host.Close() }
