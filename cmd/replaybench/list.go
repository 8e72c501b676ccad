package main

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"replaybench/runner"
	"replaybench/suites"
)

func newListCommand() *cobra.Command {
	flags := runFlags{inspect: true}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "list [PATH...]",
		Short: "Show each case: its prompt, its size, what grades it, and why it is left out",
		Long: `Show each case of these suites or fixture folders (default suites/, or with no suite
fixtures/): its first prompt, date, recording model, turns, size, what grades it,
and why it is left out if it is. It runs nothing and needs no key.

The flags mean what they do for run, so --sample shows the cases that a run picks.`,
		Example: `  replaybench list
  replaybench list --sample 30
  replaybench list fixtures/fix-* --json`,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if len(paths) == 0 {
				if paths, err = pathsToList(); err != nil {
					return err
				}
			}
			all, options, err := flags.load(cmd.Flags(), paths, newProgress(cmd.ErrOrStderr()))
			if err != nil {
				return err
			}
			listing, out := runner.List(all, options), cmd.OutOrStdout()
			if asJSON {
				return json.NewEncoder(out).Encode(listing)
			}
			mayBeJudged := slices.ContainsFunc(all, func(s *suites.Suite) bool { return !s.NoJudge })
			return writeListing(out, listing, listStyle{width: terminalWidth(out), colour: inColour(out), adviseReview: mayBeJudged})
		},
	}
	flags.addCases(cmd.Flags())
	flags.addModels(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON, with whole prompts")
	return cmd
}

// pathsToList returns the suites, or right after an import the fixtures.
func pathsToList() ([]string, error) {
	switch {
	case suites.HoldsSuites("suites"):
		return []string{"suites"}, nil
	case suites.HoldsFixtures("fixtures"):
		return []string{"fixtures"}, nil
	default:
		return nil, errors.New(`there is no suite in suites/ and no fixture in fixtures/; name a path, or run "replaybench import" to make fixtures`)
	}
}
