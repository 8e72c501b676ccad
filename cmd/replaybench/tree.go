package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"replaybench/fixtures/formats"
	"replaybench/fixtures/session"
	"replaybench/internal/redact"
	"replaybench/internal/view/tree"
)

func newTreeCommand() *cobra.Command {
	var (
		asJSON, raw bool
		turn        string
	)
	cmd := &cobra.Command{
		Use:   "tree SESSION",
		Short: "Show a session as a tree of turns, tool calls and sub-agents",
		Long: `Show a session as a tree of turns, tool calls and sub-agents.

SESSION is an agent's log, a folder that holds one, a fixture or a trial.`,
		Example: "  replaybench tree ~/.claude/projects/-home-me-app/1f2e3d4c.jsonl\n  replaybench tree fixtures/fix-add --turn 2 --json",
		Args:    oneSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := readToShow(cmd, args[0], raw)
			if err != nil {
				return err
			}
			if turn != "" && !tree.HasTurn(s, turn) {
				return fmt.Errorf("%s has no turn %q; \"replaybench tree --json\" gives each turn_id in full", args[0], turn)
			}
			write := tree.WriteText
			if asJSON {
				write = tree.WriteJSON
			}
			return write(cmd.OutOrStdout(), s, tree.Options{Source: args[0], Turn: turn})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the tree as replay/v0 JSON")
	addRaw(cmd, &raw)
	cmd.Flags().StringVar(&turn, "turn", "", "show only the turn with this `ID`")
	return cmd
}

func oneSession(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one session; see \"%s --help\"", cmd.CommandPath())
	}
	return nil
}

func addRaw(cmd *cobra.Command, raw *bool) {
	cmd.Flags().BoolVar(raw, "raw", false, "show secrets, which are otherwise masked")
}

// readToShow reads a session that has events, and warns of skipped lines.
func readToShow(cmd *cobra.Command, path string, raw bool) (*session.Session, error) {
	s, err := formats.Read(path)
	if err != nil {
		return nil, err
	}
	for _, skip := range tree.Skipped(s) {
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s: skipped %s\n", path, skip)
	}
	if len(s.Events) == 0 && s.ID == "" {
		return nil, fmt.Errorf("%s holds no event; name a session that has begun", path)
	}
	if raw {
		return s, nil
	}
	return redact.FromEnvironment().LearnSession(s).Session(s), nil
}
