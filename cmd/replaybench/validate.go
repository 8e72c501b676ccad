package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"replaybench/internal/text/inert"
	"replaybench/internal/text/words"
	"replaybench/runner"
)

func newValidateCommand() *cobra.Command {
	var flags runFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Prove each case: the recorded result passes, and doing nothing fails",
		Long: `Prove each case of these suites (default suites/): its recorded result passes on
this machine, and doing nothing fails. No model is called. Exits 1 if a case
cannot be proved.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			progress := newProgress(cmd.ErrOrStderr())
			all, options, err := flags.load(cmd.Flags(), paths, progress)
			if err != nil {
				return err
			}
			options.Progress = progress.ofValidation()
			proofs, err := runner.Validate(cmd.Context(), all, options)
			if progress.clear(); err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(map[string]any{"cases": proofs})
			} else {
				err = writeProofs(cmd.OutOrStdout(), proofs)
			}
			if err == nil && slices.ContainsFunc(proofs, func(p runner.Proof) bool { return !p.Valid }) {
				return &exitError{code: exitFailed}
			}
			return err
		},
	}
	flags.addSelection(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

func writeProofs(w io.Writer, proofs []runner.Proof) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CASE\tRESULT\tGRADED BY\tWHY")
	valid := 0
	for _, p := range proofs {
		result, why := "invalid", p.Reason
		if p.Valid {
			valid, result, why = valid+1, "valid", "doing nothing fails: "+words.Line(p.Reason, 120)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", inert.Line(p.Suite+"/"+p.Name), result, cmp.Or(p.GradedBy, "-"), inert.Line(why))
	}
	fmt.Fprintf(table, "\n%d of %s valid\n", valid, words.Count(len(proofs), "case"))
	if valid < len(proofs) {
		fmt.Fprintln(table, "Mend each invalid case, or retire it: move its folder to where no suite lists it.")
	}
	return table.Flush()
}
