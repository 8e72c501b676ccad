package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"replaybench/cmd/replaybench/internal/github"
	"replaybench/internal/redact"
	"replaybench/internal/text/inert"
	"replaybench/report"
	"replaybench/runner/record"
)

// longestSummary is under the limit on a step's summary, in bytes.
const longestSummary = 1_000_000

func newPublishCommand() *cobra.Command {
	var target github.Target
	cmd := &cobra.Command{
		Use:   "publish RUN",
		Short: "Put the report on the pull request",
		Long: `Put a run's report on the pull request: one comment, edited in place, and a
check. In GitHub Actions it needs only GITHUB_TOKEN, and also writes the step's
summary and outputs.

It exits 0 whatever the verdict, and also if the token is read-only.`,
		Example: `  replaybench publish replaybench-run
  GITHUB_TOKEN=... replaybench publish RUN --repo OWNER/NAME --pr 42`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(`name one run folder, as a run prints it after "Reports:"; "replaybench report" merges shards into one`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return publish(cmd, args[0], target) },
	}
	flags := cmd.Flags()
	flags.StringVar(&target.Repo, "repo", "", "the repository, as `OWNER/NAME` (default $GITHUB_REPOSITORY)")
	flags.IntVar(&target.PR, "pr", 0, "the pull request's `NUMBER` (default the event's)")
	flags.StringVar(&target.SHA, "sha", "", "the `COMMIT` that gets the check (default the pull request's head)")
	flags.StringVar(&target.APIURL, "api-url", "", "the API's `URL` (default $GITHUB_API_URL, else GitHub's)")
	flags.StringVar(&target.Token, "token", "", "the `TOKEN`, which other processes can see here (default $GITHUB_TOKEN or $GH_TOKEN)")
	flags.StringVar(&target.Author, "author", "", "the `LOGIN` that a GitHub App's token comments as")
	return cmd
}

func publish(cmd *cobra.Command, dir string, target github.Target) error {
	run, err := record.Open(dir)
	if err != nil {
		return err
	}
	if err := target.FillFromActions(os.Getenv); err != nil {
		return err
	}
	// These come first, so that they are there whatever the API says.
	outputs := fmt.Sprintf("verdict=%s\nheadline=%s\n", inert.Line(string(run.Verdict)), report.Headline(run))
	if err := errors.Join(appendTo("GITHUB_STEP_SUMMARY", target.Body(run, longestSummary)), appendTo("GITHUB_OUTPUT", outputs)); err != nil {
		return err
	}
	if err := target.Validate(); err != nil {
		return err
	}
	receipt, err := github.Publish(cmd.Context(), run, target)
	for _, line := range receipt.Done {
		fmt.Fprintln(cmd.OutOrStdout(), inert.Line(line))
	}
	for _, line := range receipt.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", inert.Line(line))
	}
	if err = errors.Join(err, appendTo("GITHUB_OUTPUT", "comment-url="+inert.Line(receipt.CommentURL)+"\n")); err == nil {
		return nil
	}
	code := exitUnfinished
	if errors.Is(err, github.ErrTarget) {
		code = exitUsage
	}
	return &exitError{code, errors.New(strings.ReplaceAll(err.Error(), target.Token, redact.Mask))}
}

// appendTo adds text to the file that a variable names, if it names one.
func appendTo(variable, text string) error {
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return fmt.Errorf("%s: %w", variable, err)
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
