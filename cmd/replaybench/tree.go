package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"replaybench/fixtures/formats"
	"replaybench/fixtures/session"
	"replaybench/internal/tree"
)

func newTreeCommand() *cobra.Command {
	var (
		asJSON bool
		turn   string
	)
	cmd := &cobra.Command{
		Use:   "tree SESSION",
		Short: "Show a session as a tree of turns, tool calls and sub-agents",
		Long: `Show a session as a tree of turns, tool calls and sub-agents.

SESSION is an agent's log, a folder that holds one, a fixture or a trial.`,
		Example: "  replaybench tree ~/.claude/projects/-home-me-app/1f2e3d4c.jsonl\n  replaybench tree fixtures/fix-add --turn 2 --json",
		Args:    oneSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := readOutline(cmd, args[0])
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
	cmd.Flags().StringVar(&turn, "turn", "", "show only the turn with this `ID`")
	return cmd
}

func oneSession(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one session; see \"%s --help\"", cmd.CommandPath())
	}
	return nil
}

// readOutline reads a session that has events, and warns of skipped lines.
func readOutline(cmd *cobra.Command, path string) (*session.Session, error) {
	limitGarbage(path)
	s, err := formats.ReadOutline(path)
	if err != nil {
		return nil, err
	}
	for _, skip := range tree.Skipped(s) {
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s: skipped %s\n", path, skip)
	}
	if len(s.Events) == 0 && s.ID == "" {
		return nil, fmt.Errorf("%s holds no event; name a session that has begun", path)
	}
	return s, nil
}

// limitGarbage keeps memory well under the size of a large log, most of which
// is garbage as soon as it is read. The limit is soft, and GOMEMLIMIT beats it.
func limitGarbage(path string) {
	if info, err := os.Stat(path); err == nil && info.Size() > 64<<20 && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(max(112<<20, info.Size()*56/100))
	}
}
