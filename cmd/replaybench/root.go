package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"replaybench/internal/version"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "replaybench",
		Short:         "Replay recorded coding sessions on a new model and see what got worse",
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see \"%s --help\"", err, cmd.CommandPath())
	})
	root.AddCommand(newRunCommand(), newListCommand(), newReviewCommand(), newValidateCommand(), newReportCommand(), newPublishCommand(), newInitCommand())
	root.AddCommand(newTreeCommand(), newForkCommand(), newDiffCommand())
	root.AddCommand(newImportCommand(), newSnapshotCommand())
	return root
}
