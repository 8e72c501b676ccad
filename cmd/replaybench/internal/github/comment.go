package github

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v60/github"

	"replaybench/report"
	"replaybench/runner/record"
)

const (
	// longestBody is under GitHub's limit on a comment and on a check's summary,
	// in bytes. shortBody is for a server that takes less.
	longestBody = 65_000
	shortBody   = 8_000

	actionsLogin = "github-actions[bot]"
)

// Body returns a run's report in at most limit bytes, with a link to its job.
func (t *Target) Body(run *record.Run, limit int) string {
	link := ""
	if t.runURL != "" {
		link = "\n[The job, with `report.html` among its artifacts](" + t.runURL + ")\n"
	}
	return report.Markdown(run, limit-len(link)) + link
}

// A posting is one run's attempt on its suite set's comment.
type posting struct {
	*client
	marker, body string
	stamp        stamp
	// kept is the comment as it stands afterwards.
	kept *github.IssueComment
}

// comment leaves exactly one comment for the run's suites, which is the run's
// own unless a newer one's is there.
func (c *client) comment(ctx context.Context, run *record.Run, s stamp) (*github.IssueComment, error) {
	if err := c.findAuthor(ctx); err != nil {
		return nil, err
	}
	p := posting{client: c, marker: marker(run), stamp: s}
	var err error
	for _, limit := range []int{longestBody, shortBody} {
		head := p.marker + "\n" + s.String() + "\n"
		p.body = head + c.Body(run, limit-len(head))
		err = c.try(ctx, func(api *github.Client, _ bool) error { return p.upsert(ctx, api) })
		if statusOf(err) != http.StatusUnprocessableEntity {
			break
		}
	}
	return p.kept, err
}

// findAuthor asks whose the token is. An Actions token may not ask.
func (c *client) findAuthor(ctx context.Context) error {
	if c.Author != "" {
		return nil
	}
	err := c.try(ctx, func(api *github.Client, _ bool) error {
		user, _, err := api.Users.Get(ctx, "")
		c.Author = cmp.Or(user.GetLogin(), actionsLogin)
		return err
	})
	if status := statusOf(err); status == http.StatusForbidden || status == http.StatusNotFound {
		return nil
	}
	return err
}

// upsert always looks first, so it is safe to repeat.
func (p *posting) upsert(ctx context.Context, api *github.Client) error {
	ours, err := p.list(ctx, api)
	if err != nil {
		return err
	}
	if len(ours) == 0 {
		if p.kept, _, err = api.Issues.CreateComment(ctx, p.owner, p.name, p.PR, &github.IssueComment{Body: &p.body}); err != nil {
			return err
		}
		// Another job may have posted meanwhile, and an App's token shows its login only now.
		p.Author = cmp.Or(p.kept.GetUser().GetLogin(), p.Author)
		if ours, err = p.list(ctx, api); err != nil || len(ours) < 2 {
			return err
		}
	}
	body, newest := p.body, p.stamp
	for _, comment := range ours {
		if s := stampOf(comment.GetBody()); s.newer(newest) {
			body, newest = comment.GetBody(), s
		}
	}
	if p.kept = ours[0]; p.kept.GetBody() != body {
		if _, _, err = api.Issues.EditComment(ctx, p.owner, p.name, p.kept.GetID(), &github.IssueComment{Body: &body}); err != nil {
			return err
		}
		p.kept.Body = &body
	}
	for _, extra := range ours[1:] {
		if _, err := api.Issues.DeleteComment(ctx, p.owner, p.name, extra.GetID()); err != nil && statusOf(err) != http.StatusNotFound {
			return err
		}
	}
	return nil
}

// list returns our comments, oldest first. Anyone can paste the marker, so the
// author must match too.
func (p *posting) list(ctx context.Context, api *github.Client) (ours []*github.IssueComment, err error) {
	options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{PerPage: 100}}
	for {
		page, resp, err := api.Issues.ListComments(ctx, p.owner, p.name, p.PR, options)
		if err != nil {
			return nil, err
		}
		ours = append(ours, slices.DeleteFunc(page, func(c *github.IssueComment) bool {
			return !strings.EqualFold(c.GetUser().GetLogin(), p.Author) || !strings.HasPrefix(c.GetBody(), p.marker)
		})...)
		if resp.NextPage <= options.Page {
			return ours, nil
		}
		options.Page = resp.NextPage
	}
}
