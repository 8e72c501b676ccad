package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"replaybench/internal/text/inert"
	"replaybench/internal/text/words"
	"replaybench/runner"
	"replaybench/runner/record"
)

func newValidateCommand() *cobra.Command {
	var flags runFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Prove each case: the recorded result passes, and doing nothing fails",
		Long: `Prove each case of these suites (default suites/): its recorded result passes on
this machine, and doing nothing fails. It says what grades the case, and whether
the proof that "replaybench review" made of its requirements held. No model is
called. Exits 1 if a case cannot be proved; an unfair one is only named.
If it is interrupted, it prints what it has finished.`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			progress := newProgress(cmd.ErrOrStderr())
			all, options, err := flags.load(cmd.Flags(), paths, progress)
			if err != nil {
				return err
			}
			all, sample := runner.Sample(all, options)
			proofs, err := runner.Validate(cmd.Context(), all, options)
			if progress.clear(); err != nil && cmd.Context().Err() == nil {
				return err
			}
			result := validation{Cases: append([]runner.Proof{}, proofs...), Unfinished: -len(proofs), Excluded: runner.Excluded(all), Sample: sample}
			for _, s := range all {
				result.Unfinished += len(s.Cases)
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(result)
			} else {
				err = writeValidation(cmd.OutOrStdout(), result)
			}
			switch {
			case result.Unfinished > 0:
				return errors.Join(errInterrupted, err)
			case err == nil && slices.ContainsFunc(proofs, func(p runner.Proof) bool { return !p.Valid && !isUnfair(p) }):
				return &exitError{code: exitFailed}
			}
			return err
		},
	}
	flags.addSelection(cmd.Flags())
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}

// A validation is what validate prints.
type validation struct {
	Cases []runner.Proof `json:"cases"`
	// Unfinished counts the cases that an interrupt left untried.
	Unfinished int              `json:"unfinished"`
	Excluded   []record.LeftOut `json:"excluded"`
	Sample     *record.Sample   `json:"sample"`
}

func writeValidation(w io.Writer, v validation) (err error) {
	if len(v.Cases) > 0 {
		err = writeProofs(w, v.Cases)
	}
	if writeChoice(w, v.Sample, v.Excluded); v.Unfinished > 0 {
		fmt.Fprintf(w, "Interrupted with %d of %s left. Run it again for all, or with --only for some.\n", v.Unfinished, words.Count(len(v.Cases)+v.Unfinished, "case"))
	}
	return err
}

func isUnfair(p runner.Proof) bool {
	return p.Requirements != nil && p.Requirements.State == runner.Unfair
}

func writeProofs(w io.Writer, proofs []runner.Proof) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "CASE\tRESULT\tGRADED BY\tWHY")
	valid, unfair, unproved := 0, 0, 0
	for _, p := range proofs {
		result, why := "invalid", p.Reason
		switch {
		case isUnfair(p):
			unfair, result = unfair+1, "left out"
		case !p.Valid:
		case p.GradedBy != record.ByRequirements:
			valid, result, why = valid+1, "valid", "doing nothing fails: "+words.Line(p.Reason, 120)
			if p.Requirements != nil {
				why += "; " + p.Requirements.Summary
			}
		case p.Requirements.State == runner.Held:
			valid, result, why = valid+1, "valid", why+" (judge: "+p.Requirements.Judge+")"
			if fault := p.Requirements.RecordingFault; fault != "" {
				why += "; the recording has a fault beside them: " + words.Line(fault, 200)
			}
		default:
			valid, result = valid+1, "valid"
		}
		if p.Valid && p.Requirements != nil && p.Requirements.State != runner.Held && p.Requirements.State != runner.Failed {
			unproved++
		}
		if len(p.Flaky) > 0 {
			why += "; flaky, and so grading nothing: " + words.List(p.Flaky, 5)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", inert.Line(p.Suite+"/"+p.Name), result, cmp.Or(p.GradedBy, "-"), inert.Line(why))
	}
	fmt.Fprintf(table, "\n%d of %s valid", valid, words.Count(len(proofs), "case"))
	if unfair > 0 {
		fmt.Fprintf(table, ", and %d left out as unfair", unfair)
	}
	if fmt.Fprintln(table); valid+unfair < len(proofs) {
		fmt.Fprintln(table, `Mend each invalid case, or name it under "exclude:" in its suite.`)
	}
	if unproved > 0 {
		fmt.Fprintf(table, "\"replaybench review\" writes and proves the requirements of %s once; until then, runs do it for themselves.\n", words.Count(unproved, "case"))
	}
	return table.Flush()
}
