package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"replaybench/fixtures/formats"
	"replaybench/internal/view/tree"
)

func newForkCommand() *cobra.Command {
	var (
		list, asJSON, raw bool
		at                int
		out               string
	)
	cmd := &cobra.Command{
		Use:   "fork SESSION",
		Short: "List a session's checkpoints, or copy it up to one of them",
		Long: `List a session's checkpoints, or copy it up to one of them.

The copy has a new id, names its parent, and can be imported like any session.
Its path is printed.`,
		Example: "  replaybench fork session.jsonl --list\n  replaybench fork session.jsonl --at 14 --out shorter.jsonl",
		Args:    oneSession,
		RunE: func(cmd *cobra.Command, args []string) error {
			hasAt := cmd.Flags().Changed("at")
			if list == (hasAt || out != "") || (asJSON || raw) && !list {
				return errors.New(`give either --list (perhaps with --json or --raw), or --at and --out; see "replaybench fork --help"`)
			}
			s, err := readToShow(cmd, args[0], raw || !list)
			if err != nil {
				return err
			}
			if list {
				return listCheckpoints(cmd.OutOrStdout(), tree.Checkpoints(s), asJSON)
			}
			if !hasAt {
				at = math.MaxInt
			}
			path, err := formats.Fork(args[0], at, out)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), path)
			return err
		},
	}
	cmd.Flags().BoolVar(&list, "list", false, "list the user turns, approved designs and compactions")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	addRaw(cmd, &raw)
	cmd.Flags().IntVar(&at, "at", 0, "copy up to and including the event `SEQ` (default: all)")
	cmd.Flags().StringVar(&out, "out", "", "the new log's `PATH` if it ends in .jsonl, or else the folder for it")
	return cmd
}

func listCheckpoints(w io.Writer, checkpoints []tree.Checkpoint, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(w).Encode(checkpoints)
	}
	for _, c := range checkpoints {
		if _, err := fmt.Fprintf(w, "%5d  %-15s  %s\n", c.Seq, c.Kind, tree.Harmless(c.Label)); err != nil {
			return err
		}
	}
	return nil
}
