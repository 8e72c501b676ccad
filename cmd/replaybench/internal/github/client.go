package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v60/github"
)

const (
	mostTries      = 5
	requestTimeout = time.Minute
	// secondaryWait is GitHub's least wait when it names none.
	secondaryWait = time.Minute
	// longestWait is how long a job is kept waiting on one rate limit.
	longestWait = 10 * time.Minute
)

// client calls one repository's API.
type client struct {
	Target
	owner, name string
	api         *url.URL
	sleep       func(context.Context, time.Duration) error
}

func newClient(t Target) (*client, error) {
	api, err := url.Parse(strings.TrimRight(t.APIURL, "/") + "/")
	c := &client{Target: t, api: api, sleep: sleep}
	c.owner, c.name, _ = strings.Cut(t.Repo, "/")
	return c, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// RoundTrip gives the token to the API's own host alone, wherever a redirect leads.
func (c *client) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme == c.api.Scheme && req.URL.Host == c.api.Host {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return http.DefaultTransport.RoundTrip(req)
}

// keepMethod refuses the redirect that would turn a write into a read, and so
// into a false success.
func keepMethod(req *http.Request, via []*http.Request) error {
	if req.Method != via[0].Method || len(via) > 5 {
		return http.ErrUseLastResponse
	}
	return nil
}

// try calls step until it succeeds or fails for good. A write may have taken
// effect although it failed, so when again is set a step must look before it posts.
func (c *client) try(ctx context.Context, step func(api *github.Client, again bool) error) error {
	for tries := 1; ; tries++ {
		// A new client each time, since an old one would answer from its memory of a limit.
		api := github.NewClient(&http.Client{Transport: c, Timeout: requestTimeout, CheckRedirect: keepMethod})
		api.BaseURL, api.UserAgent = c.api, "replaybench"
		err := step(api, tries > 1)
		wait, retry := retryAfter(err, tries)
		switch {
		case !retry || tries == mostTries || ctx.Err() != nil:
			return err
		case wait > longestWait:
			return fmt.Errorf("the rate limit lasts another %s; publish again then (%w)", wait.Round(time.Minute), err)
		}
		if err := c.sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// A refusal is an error response.
type refusal struct {
	status int
	header http.Header
	// limited says that it is a rate limit.
	limited bool
}

// refusalOf returns the zero refusal for an error that came with no response.
func refusalOf(err error) refusal {
	if e, ok := errors.AsType[*github.RateLimitError](err); ok {
		return refusal{e.Response.StatusCode, e.Response.Header, true}
	}
	if e, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		return refusal{e.Response.StatusCode, e.Response.Header, true}
	}
	e, ok := errors.AsType[*github.ErrorResponse](err)
	if !ok {
		return refusal{}
	}
	r := refusal{status: e.Response.StatusCode, header: e.Response.Header}
	saysSo := r.header.Get("Retry-After") != "" || strings.Contains(strings.ToLower(e.Message), "rate limit")
	r.limited = r.status == http.StatusTooManyRequests || r.status == http.StatusForbidden && saysSo
	return r
}

// statusOf returns the status of a refusal that is no rate limit, or 0.
func statusOf(err error) int {
	if r := refusalOf(err); !r.limited {
		return r.status
	}
	return 0
}

func retryAfter(err error, tries int) (wait time.Duration, retry bool) {
	r := refusalOf(err)
	seconds, unnamed := strconv.Atoi(r.header.Get("Retry-After"))
	reset, _ := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64)
	switch {
	case err == nil, !r.limited && r.status > 0 && r.status < http.StatusInternalServerError:
		return 0, false
	case unnamed == nil:
		return time.Duration(seconds) * time.Second, true
	case !r.limited:
		return time.Second << (tries - 1), true
	case r.header.Get("X-Ratelimit-Remaining") == "0" && reset > 0:
		return max(time.Until(time.Unix(reset, 0)), 0) + time.Second, true
	default:
		return secondaryWait << (tries - 1), true
	}
}
