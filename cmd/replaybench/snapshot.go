package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"replaybench/internal/importer/snapshot"
	"replaybench/internal/text/inert"
)

// snapshotDeadline is the longest that the hook keeps an agent waiting.
const snapshotDeadline = 5 * time.Second

func newSnapshotCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "snapshot",
		Short: "Agent hook: note the exact files at a turn's start and end",
		Long: `Note the exact files at a turn's start and end, so that import need not infer them.

Claude Code runs this with its hook event on stdin; "replaybench init --hooks"
sets that up. It changes no file, branch or index, prints nothing on stdout and
always exits 0.`,
		// To Claude Code, the exit code of a bad flag would mean "block this prompt".
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			stdin, isFile := cmd.InOrStdin().(*os.File)
			if slices.Contains(args, "--help") || slices.Contains(args, "-h") || isFile && term.IsTerminal(int(stdin.Fd())) {
				return cmd.Help()
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), snapshotDeadline)
			defer cancel()
			done := make(chan error, 1)
			go func() {
				defer func() {
					if crash := recover(); crash != nil {
						done <- fmt.Errorf("%v", crash)
					}
				}()
				done <- snapshot.Hook(ctx, cmd.InOrStdin())
			}()
			var err error
			select {
			case err = <-done:
			case <-ctx.Done():
				err = ctx.Err()
			}
			if err != nil {
				fmt.Fprintln(cmd.ErrOrStderr(), "replaybench: no snapshot taken:", inert.Line(err.Error()))
			}
			return nil
		},
	}
}
