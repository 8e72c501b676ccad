package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-github/v60/github"

	"replaybench/runner/record"
)

// A Receipt says what Publish did.
type Receipt struct {
	// CommentURL is empty if there is no comment.
	CommentURL string
	// Done and Warnings are sentences for the user.
	Done, Warnings []string
}

// ErrTarget marks an error that only another token or target would cure.
var ErrTarget = errors.New("check the token, repository, pull request and API address")

// Publish puts the run on the pull request as one comment and a check. A token
// that may not write is a warning. The receipt is good even beside an error.
func Publish(ctx context.Context, run *record.Run, t Target) (Receipt, error) {
	c, err := newClient(t)
	if err != nil {
		return Receipt{}, err
	}
	return c.publish(ctx, run)
}

func (c *client) publish(ctx context.Context, run *record.Run) (r Receipt, err error) {
	defer func() {
		if status := statusOf(err); status >= http.StatusMultipleChoices && status < http.StatusInternalServerError {
			err = fmt.Errorf("%w; %w", err, ErrTarget)
		}
	}()
	if err := c.findPull(ctx); err != nil && statusOf(err) != http.StatusForbidden {
		return r, fmt.Errorf("cannot find the pull request: %w", err)
	}
	s := stamp{c.workflowRun, c.attempt, run.Started.UnixMilli(), c.SHA}
	superseded, commentErr := c.publishComment(ctx, run, s, &r)
	if superseded || c.SHA == "" || statusOf(commentErr) == http.StatusUnauthorized {
		return r, commentErr
	}
	return r, errors.Join(commentErr, c.publishCheck(ctx, run, s, &r))
}

// findPull completes a target that has only a pull request or only a head.
func (c *client) findPull(ctx context.Context) error {
	return c.try(ctx, func(api *github.Client, _ bool) error {
		switch {
		case c.SHA == "":
			pull, _, err := api.PullRequests.Get(ctx, c.owner, c.name, c.PR)
			c.SHA = pull.GetHead().GetSHA()
			return err
		case c.PR == 0 && c.head != "":
			pulls, _, err := api.PullRequests.List(ctx, c.owner, c.name, &github.PullRequestListOptions{State: "open", Head: c.head})
			if i := slices.IndexFunc(pulls, func(p *github.PullRequest) bool { return p.GetHead().GetSHA() == c.SHA }); i >= 0 {
				c.PR = pulls[i].GetNumber()
			}
			return err
		default:
			return nil
		}
	})
}

// publishComment reports superseded if a newer run has judged the same commit.
func (c *client) publishComment(ctx context.Context, run *record.Run, s stamp, r *Receipt) (superseded bool, err error) {
	if c.PR == 0 {
		r.Warnings = append(r.Warnings, "no open pull request is at this commit, so there is no comment")
		return false, nil
	}
	kept, err := c.comment(ctx, run, s)
	switch there := stampOf(kept.GetBody()); {
	case statusOf(err) == http.StatusForbidden:
		r.Warnings = append(r.Warnings, fmt.Sprintf(
			"cannot comment on #%d: the token is read-only, as on a fork, or lacks \"pull-requests: write\"; the report is in the job summary", c.PR))
	case err != nil:
		return false, fmt.Errorf("cannot comment on #%d: %w", c.PR, err)
	case there.newer(s):
		r.CommentURL, r.Done = kept.GetHTMLURL(), append(r.Done, fmt.Sprintf("left the comment on #%d as it is: it reports a newer run", c.PR))
		return there.sha == s.sha, nil
	default:
		r.CommentURL, r.Done = kept.GetHTMLURL(), append(r.Done, fmt.Sprintf("commented on #%d: %s", c.PR, kept.GetHTMLURL()))
	}
	return false, nil
}

func (c *client) publishCheck(ctx context.Context, run *record.Run, s stamp, r *Receipt) error {
	link, what := cmp.Or(c.runURL, r.CommentURL), "check"
	err := c.checkRun(ctx, run, s, link)
	// Only an App's token may write check runs, and other forges have none.
	if status := statusOf(err); status > 0 && status < http.StatusInternalServerError {
		err, what = c.status(ctx, run, link), "commit status"
	}
	switch status := statusOf(err); {
	case err == nil:
		r.Done = append(r.Done, fmt.Sprintf("set the %s %q on %.7s", what, checkName(run), c.SHA))
	case status == http.StatusForbidden, status == http.StatusNotFound && r.CommentURL != "":
		r.Warnings = append(r.Warnings, "cannot set a check or a commit status: the token is read-only, or lacks \"checks: write\"")
	default:
		return fmt.Errorf("cannot set the %s: %w", what, err)
	}
	return nil
}
