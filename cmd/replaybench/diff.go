package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"replaybench/internal/view/diff"
)

func newDiffCommand() *cobra.Command {
	var asJSON, raw bool
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare two sessions, fixtures or trials",
		Long: `Compare two sessions, fixtures or trials, turn by turn: their tool calls, their
edits and where they first part. A is taken as the original and B as its replay.

Each is an agent's log, a fixture's folder, or a trial's folder in a run.
The exit code is 0 whether or not they differ.`,
		Example: "  replaybench diff fixtures/fix-add out/trials/core/fix-add/candidate-mutant-1\n  replaybench diff claude.jsonl codex.jsonl --json",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("name two sessions, fixtures or trials; see \"%s --help\"", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			var sides [2]*diff.Side
			for i, path := range args {
				side, err := diff.Open(path)
				if err != nil {
					return err
				}
				for _, skip := range side.Skipped() {
					fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s: skipped %s\n", path, skip)
				}
				sides[i] = side
			}
			if !raw {
				diff.Mask(sides[:]...)
			}
			diff, err := diff.Compare(sides[0], sides[1])
			if err != nil {
				return err
			}
			if !asJSON {
				return diff.WriteText(cmd.OutOrStdout(), inColour(cmd.OutOrStdout()))
			}
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(diff)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the comparison as JSON")
	addRaw(cmd, &raw)
	return cmd
}
