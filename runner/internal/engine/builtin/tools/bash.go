package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"replaybench/fixtures/session"
	"replaybench/internal/sandbox"
	"replaybench/internal/text/clip"
	"replaybench/runner/internal/engine/builtin/chat"
)

const (
	usualTimeout  = 5 * time.Minute
	longestOutput = 30_000
	// longestCommand is what Linux takes as one argument.
	longestCommand = 128<<10 - 1
)

var bashTool = tool{
	Tool: chat.Tool{
		Name: "bash", Required: []string{"command"},
		Description: "Run a shell command in the repository's root. Each call has a new shell, and whatever it starts ends with it.",
		Properties: map[string]any{
			"command": property("string", "The command."),
			"timeout": property("integer", "Seconds until it is stopped. The default is 300."),
		},
	},
	action: session.ActionRun, run: (*Kit).bash,
}

func (k *Kit) bash(ctx context.Context, a args) (string, error) {
	if len(a.Command) > longestCommand || strings.Contains(a.Command, "\x00") {
		return "", errors.New("the command is too long or holds a NUL; write it to a file first")
	}
	timeout := usualTimeout
	if a.Timeout > 0 {
		timeout = time.Duration(min(a.Timeout, 24*60*60)) * time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	output := clip.NewBuffer(longestOutput)
	code, err := k.box.Run(ctx, sandbox.Command{Args: sandbox.Shell(a.Command), Stdout: output, Stderr: output})
	switch {
	case err != nil && ctx.Err() != nil:
		err = fmt.Errorf("stopped after %s", timeout)
	case err != nil:
		err = brokenError{err}
	case code != 0:
		err = fmt.Errorf("exit code %d", code)
	}
	return output.String(), err
}
