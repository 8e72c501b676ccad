package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"replaybench/internal/importer"
)

func newImportCommand() *cobra.Command {
	var options importer.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import [SESSION...]",
		Short: "Turn recorded sessions into fixtures",
		Long: `Turn the sessions in these files and folders into fixtures. With none named, find
this repository's sessions in the folders of Claude Code, Codex, Gemini CLI and pi.

Each session is cut at its commits. A piece's starting commit is inferred from
the files that the agent saw, and its checks from the tests that the agent ran.
Secrets, home paths and e-mail addresses are removed. Running it again adds only
what is new. Exits 1 if the sessions give no case at all.`,
		Example: "  replaybench import\n  replaybench import session.jsonl --base v1.2 --diff result.diff --check \"make test\"",
		RunE: func(cmd *cobra.Command, paths []string) error {
			progress := newProgress(cmd.ErrOrStderr())
			options.Sessions, options.Warn, options.Progress = paths, progress.warn, progress.ofImport
			options.Sandbox = cmp.Or(options.Sandbox, os.Getenv("REPLAYBENCH_SANDBOX"))
			report, err := importer.Import(cmd.Context(), options)
			if progress.clear(); err != nil && len(report.Cases) == 0 {
				return err
			}
			if asJSON {
				err = errors.Join(err, json.NewEncoder(cmd.OutOrStdout()).Encode(report))
			} else {
				err = errors.Join(err, writeImport(cmd.OutOrStdout(), report))
			}
			switch {
			case err != nil:
				return &exitError{exitUnfinished, err}
			case len(report.Cases) == 0 && !slices.ContainsFunc(report.Skipped, func(s importer.Skip) bool { return s.Existing != "" }):
				return &exitError{code: exitFailed}
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Repo, "repo", "", "a clone of the repository that the sessions worked on, as a `DIR` (default: the current one)")
	flags.StringVar(&options.Out, "out", "", "the `DIR` that holds the fixture folders (default: fixtures in the repository)")
	flags.BoolVar(&options.Whole, "whole", false, "make one case of each session, with all its turns")
	flags.StringVar(&options.Base, "base", "", "the `REV` that the session started from; implies --whole")
	flags.StringVar(&options.Diff, "diff", "", "a git patch `FILE` from there to the session's result; implies --whole")
	flags.StringArrayVar(&options.Checks, "check", nil, "a `CMD` that must pass, in place of mined ones (repeatable)")
	flags.BoolVar(&options.NoVerify, "no-verify", false, "run nothing: keep checks without trying them")
	flags.IntVar(&options.PerSession, "per-session", 5, "take at most `N` cases from one session, or with 0 all")
	flags.StringVar(&options.Sandbox, "sandbox", "", "the `LEVEL` for trying checks, as for run (default: the suite's, or auto)")
	flags.BoolVar(&asJSON, "json", false, "print the result as JSON")
	return cmd
}
