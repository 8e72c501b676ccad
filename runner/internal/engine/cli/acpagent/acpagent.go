// Package acpagent drives any agent that speaks the Agent Client Protocol.
package acpagent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/coder/acp-go-sdk"

	"replaybench/internal/sandbox"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/engine/cli"
)

// parting is how long an agent has to save its session once its input is closed.
const parting = 5 * time.Second

// Drive returns the driver of one trial's agent.
func Drive(host *cli.Host) cli.Driver { return &agent{Host: host} }

type agent struct {
	*cli.Host
	takesImages bool
	session     acp.SessionId
	// canReturn says that a new process can take the session up.
	canReturn bool
}

func (a *agent) Status() engine.Status {
	status := engine.Status{Version: a.Version}
	if a.canReturn {
		status.SessionID = string(a.session)
	}
	return status
}

// Play starts the agent, sends the turn, and ends the agent.
func (a *agent) Play(ctx context.Context, t engine.Turn) error {
	stdin, toAgent := io.Pipe()
	fromAgent, stdout := io.Pipe()
	running, kill := context.WithCancel(ctx)
	defer kill()
	ended := make(chan error, 1)
	go func() {
		err := a.Run(running, sandbox.Command{Stdin: stdin, Stdout: stdout})
		_, _ = stdin.Close(), stdout.Close()
		ended <- err
	}()
	ctx, cutOff := context.WithCancelCause(ctx)
	defer cutOff(nil)
	seen := recorder{overflow: func() { cutOff(engine.ErrEndless); kill() }}
	conn := acp.NewConnection(seen.handle, toAgent, fromAgent)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	// Unread output would keep Run from returning.
	go func() {
		<-conn.Done()
		_, _ = io.Copy(io.Discard, fromAgent)
	}()

	err := a.converse(ctx, conn, &seen, t)
	defer t.Clock.Pause()()
	_ = toAgent.Close()
	defer time.AfterFunc(parting, kill).Stop()
	runErr := <-ended
	for _, e := range seen.finish(err == nil) {
		t.Emit(e)
	}
	if errors.Is(context.Cause(ctx), engine.ErrEndless) {
		return engine.ErrEndless
	}
	if err != nil && runErr != nil && !errors.Is(runErr, context.Canceled) {
		return fmt.Errorf("%w; %w", runErr, err)
	}
	return err
}
