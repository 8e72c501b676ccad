package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"replaybench/runner"
	"replaybench/runner/record"
	"replaybench/suites"
)

// rejudge has the judge that the flags name grade a stored run. The suites give it the
// repository, the requirements and what a judge's name stands for: each is one of
// suiteFiles, or else the file that it was run from.
func rejudge(cmd *cobra.Command, dirs, suiteFiles []string, options runner.MergeOptions, flags *runFlags) (*record.Run, error) {
	if err := flags.check(cmd.Flags()); err != nil {
		return nil, err
	}
	stored, err := record.Open(dirs[0])
	if err != nil {
		return nil, err
	}
	var today []*suites.Suite
	for _, planned := range stored.Plan.Suites {
		path := filepath.FromSlash(planned.Path)
		for _, file := range suiteFiles {
			if strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)) == planned.Name {
				path = file
			}
		}
		s, err := suites.LoadRemaining(path)
		if err != nil {
			return nil, err
		}
		if err := s.SetJudge(flags.judge); err != nil {
			return nil, fmt.Errorf("--judge, for %s: %w", path, err)
		}
		today = append(today, s)
	}
	if err := flags.takeDefaults(today); err != nil {
		return nil, err
	}
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.clear()
	flags.options.Warn, flags.options.Progress = progress.warn, progress.ofRun
	return runner.Rejudge(cmd.Context(), dirs, today, options, flags.options)
}
