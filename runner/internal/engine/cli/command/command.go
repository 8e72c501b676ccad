// Package command drives any program that takes a prompt on stdin and prints its reply.
package command

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/sandbox"
	"replaybench/internal/text/clip"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/engine/cli"
)

// The exit codes with a meaning. Any other but 0 is a crash.
const (
	exitModelFailed  = 10
	exitCannotResume = 11
)

const longestReply = 256 << 10

// Drive returns the driver of one trial's agent.
func Drive(host *cli.Host) cli.Driver { return &agent{Host: host} }

type agent struct {
	*cli.Host
	id string
	// keepsState is set once the program has left something in its state folder.
	keepsState bool
}

func (a *agent) stateDir() string { return ".replaybench/state/" + a.id }

func (a *agent) hasState() bool {
	// Opening a pipe in the folder's place would block.
	if info, err := a.Home.Lstat(a.stateDir()); err != nil || !info.IsDir() {
		return false
	}
	entries, _ := fs.ReadDir(a.Home.FS(), a.stateDir())
	return len(entries) > 0
}

// Status offers no conversation for a program that keeps no state, so that it
// is sent the earlier turns as text.
func (a *agent) Status() engine.Status {
	if !a.keepsState {
		return engine.Status{}
	}
	return engine.Status{SessionID: a.id, TranscriptLost: !a.hasState()}
}

func (a *agent) Play(ctx context.Context, t engine.Turn) error {
	resumed := "1"
	if t.Fresh {
		a.id, a.keepsState, resumed = rand.Text(), false, "0"
	}
	prompt, err := a.TextOnly(t)
	if err := cmp.Or(err, a.Home.MkdirAll(a.stateDir(), 0o700)); err != nil {
		return err
	}
	stdout := clip.NewBuffer(longestReply)
	env := []string{
		"REPLAYBENCH_AGENT_MODEL=" + a.Model.ID, "REPLAYBENCH_AGENT_EFFORT=" + a.Model.Effort,
		"REPLAYBENCH_AGENT_TURN=" + strconv.Itoa(t.Number), "REPLAYBENCH_AGENT_SESSION=" + a.id,
		"REPLAYBENCH_AGENT_RESUMED=" + resumed, "REPLAYBENCH_AGENT_STATE=" + a.InHome(a.stateDir()),
	}
	if a.Role != "" {
		env = append(env, "REPLAYBENCH_AGENT_ROLE="+a.Role)
	}
	err = a.Run(ctx, sandbox.Command{Stdin: strings.NewReader(prompt), Stdout: stdout, Env: env})
	a.keepsState = a.keepsState || a.hasState()
	exit, exited := errors.AsType[*cli.ExitError](err)
	if exited && exit.Code == exitCannotResume && !t.Fresh {
		return engine.ErrLostConversation
	}
	// Even an empty reply shows that the turn took place.
	if reply := strings.TrimSpace(stdout.String()); reply != "" || err == nil {
		t.Emit(session.Event{Kind: session.KindReply, Text: reply, Final: err == nil})
	}
	if exited && exit.Code == exitModelFailed {
		return engine.Failf("%s", cmp.Or(exit.Stderr, "the agent says that its model failed"))
	}
	return err
}
