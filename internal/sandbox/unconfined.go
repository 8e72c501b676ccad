package sandbox

import (
	"context"

	"replaybench/internal/sandbox/supervise"
)

// unconfined still scrubs the environment, gives a private home and ends the process tree.
type unconfined struct{}

func (unconfined) name() string { return noneName }

func (unconfined) gaps() []string {
	return []string{
		"There is no sandbox: commands can read and write all that you can, including your secrets, your checkout and the recorded answers.",
		"Commands can reach the network and local services.",
		unconfinedProcessGap,
	}
}

func (unconfined) run(ctx context.Context, l launch) (int, error) {
	return supervise.Run(ctx, l.Process, nil)
}
