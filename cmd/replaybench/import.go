package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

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
what is new. Exits 1 if the sessions give no case at all. If it is interrupted,
it keeps and prints the cases that it has written.`,
		Example: "  replaybench import\n  replaybench import session.jsonl --base v1.2 --diff result.diff --check \"make test\"",
		RunE: func(cmd *cobra.Command, paths []string) error {
			progress := newProgress(cmd.ErrOrStderr())
			options.Sessions, options.Warn, options.Progress = paths, progress.warn, progress.ofImport
			options.Sandbox = cmp.Or(options.Sandbox, os.Getenv("REPLAYBENCH_SANDBOX"))
			report, err := importOrStop(cmd.Context(), options)
			if progress.clear(); err != nil && len(report.Cases) == 0 && report.Unfinished == nil {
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

// imported is what import prints.
type imported struct {
	importer.Report
	// Unfinished is nil unless the import was interrupted.
	Unfinished *unfinishedImport `json:"unfinished,omitempty"`
}

// unfinishedImport counts the sessions that are left to read, and the cases left to save.
type unfinishedImport struct {
	Sessions int `json:"sessions"`
	Cases    int `json:"cases"`
}

// importOrStop imports, and returns what is written by the time that ctx ends. The
// importer may then take longer to stop than the program has, as in deleting a large work tree.
func importOrStop(ctx context.Context, options importer.Options) (imported, error) {
	var mu sync.Mutex
	var left unfinishedImport
	saved, show := []importer.Case{}, options.Progress
	options.Progress = func(now importer.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if now.Stage == importer.Reading {
			left.Sessions = now.Total - now.Done
		} else if left.Cases = now.Total - now.Done; ctx.Err() == nil {
			left.Sessions = 0
		}
		if now.Saved != nil {
			saved = append(saved, *now.Saved)
		}
		show(now)
	}
	var report importer.Report
	ended := make(chan error, 1)
	go func() {
		var err error
		report, err = importer.Import(ctx, options)
		ended <- err
	}()
	skipped := []importer.Skip{}
	select {
	case err := <-ended:
		if err == nil || ctx.Err() == nil {
			return imported{Report: report}, err
		}
		skipped = append(skipped, report.Skipped...)
	case <-after(ctx, longestParting*2/3):
	}
	mu.Lock()
	defer mu.Unlock()
	show = func(importer.Progress) {}
	return imported{importer.Report{Cases: slices.Clone(saved), Skipped: skipped}, new(left)}, errInterrupted
}

// after returns a channel that is closed some time after ctx has ended.
func after(ctx context.Context, wait time.Duration) <-chan struct{} {
	over := make(chan struct{})
	context.AfterFunc(ctx, func() { time.AfterFunc(wait, func() { close(over) }) })
	return over
}
