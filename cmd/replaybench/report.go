package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"replaybench/internal/disk/strictyaml"
	"replaybench/report"
	"replaybench/runner"
	"replaybench/runner/record"
	"replaybench/suites"
)

func newReportCommand() *cobra.Command {
	var options runner.MergeOptions
	var suiteFiles, thresholds []string
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "report RUN...",
		Short: "Merge shards, grade again and render, with no replay",
		Long: `Merge shards, grade again and render, with no replay. Only --judge calls a model,
and only that needs the repository.

One run with no flag has its reports written again in place. Anything else makes
a new run folder, and leaves the given ones as they are.`,
		Example: `  replaybench report shards/* --out merged
  replaybench report RUN --judge anthropic/strong-model
  replaybench report RUN --likeness advisory=true
  replaybench report RUN --suite suites/core.yaml`,
		Args: func(_ *cobra.Command, dirs []string) error {
			if len(dirs) == 0 {
				return errors.New(`name a run folder, as a run prints it after "Reports:", or each shard's`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, dirs []string) (err error) {
			if options.Regrade, err = regrading(suiteFiles, thresholds); err != nil {
				return err
			}
			var run *record.Run
			if flags.judge == "" {
				run, err = runner.Merge(dirs, options)
			} else {
				run, err = rejudge(cmd, dirs, suiteFiles, options, &flags)
			}
			if err != nil {
				return err
			}
			return conclude(cmd, run, report.Save(run), flags.reportOnly)
		},
	}
	cmd.Flags().StringVar(&options.Out, "out", "", "the new run's folder, `DIR` (default a new one under .replaybench/runs)")
	cmd.Flags().StringArrayVar(&suiteFiles, "suite", nil, "grade by the likeness, ignore, forbid and drift that this suite `FILE` has now (repeatable)")
	cmd.Flags().StringSliceVar(&thresholds, "likeness", nil, "grade with this likeness setting, as `KEY=VALUE` (repeatable)")
	cmd.Flags().StringVar(&flags.judge, "judge", "", "have this `MODEL` judge the stored trials; \"none\" grades them by likeness")
	flags.addMachine(cmd.Flags())
	flags.addBudgets(cmd.Flags())
	cmd.Flags().BoolVar(&flags.reportOnly, "report-only", false, "exit 0 in place of 1; other exit codes stay")
	return cmd
}

// regrading returns the change of settings that the flags ask for, or nil.
func regrading(suiteFiles, thresholds []string) (func(*record.Run) error, error) {
	if len(suiteFiles)+len(thresholds) == 0 {
		return nil, nil
	}
	for i, pair := range thresholds {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("--likeness %s: write KEY=VALUE, as in advisory=true", pair)
		}
		thresholds[i] = key + ": " + value
	}
	return func(run *record.Run) error {
		for _, path := range suiteFiles {
			file, err := suites.LoadSettings(path)
			if err != nil {
				return err
			}
			s, now := run.Suite(file.Name), file.Settings
			if s == nil {
				return fmt.Errorf("--suite %s: the run has no suite named %q; give the file the name that it was run under", path, file.Name)
			}
			s.Settings.Likeness, s.Settings.Ignore, s.Settings.Forbid, s.Settings.Limits.Drift = now.Likeness, now.Ignore, now.Forbid, now.Limits.Drift
		}
		for i := 0; i < len(run.Plan.Suites) && len(thresholds) > 0; i++ {
			likeness := &run.Plan.Suites[i].Settings.Likeness
			if _, err := strictyaml.Decode("--likeness", []byte(strings.Join(thresholds, "\n")), "", likeness); err != nil {
				return err
			}
			if err := likeness.Validate(); err != nil {
				return fmt.Errorf("--likeness: %w", err)
			}
		}
		return nil
	}, nil
}
