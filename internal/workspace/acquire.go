package workspace

import (
	"context"
	"errors"
	"regexp"
)

// AcquireFor returns a checkout that holds files, a diff from the starting files, and whose
// setup fits them. trusted says that no model wrote them, so that setup can run on them
// as on the starting files. On a model's files, the commands that read a changed file run
// again with only the trial's rights.
//
// If setup cannot be made to fit, the checkout has the nearest one, and says why in Stale.
// For a model's files the error is an *InstallError if none is near, or the model is at fault.
func (w *Workspace) AcquireFor(ctx context.Context, r Recipe, files []byte, trusted bool) (*Checkout, error) {
	known := w.installationsOf(r)
	if len(r.Settings.Setup) == 0 || len(files) == 0 {
		return w.acquire(ctx, r, known.start, files)
	}
	if known.start.read() == nil {
		if err := w.try(ctx, r, known.start); err != nil {
			return nil, err
		}
	}
	var stale staleness
	var nearest *installation
	for _, each := range known.shareable() {
		if each.read() == nil {
			continue
		}
		_, changes, err := w.Between(r, each.files, files)
		if err != nil {
			return nil, err
		}
		found := staleFor(changes, r.Settings.Setup, each.read())
		if len(found.commands) == 0 {
			return w.acquire(ctx, r, each, files)
		}
		if each == known.start {
			stale = found
		}
		// What was built from the recording's sources must never stand in for a trial's.
		if nearest == nil && !found.dependencies && (each == known.start || !found.sources) {
			nearest = each
		}
	}

	var b *Checkout
	var err error
	if trusted {
		nearest = known.start
		b, err = w.acquire(ctx, r, known.like(&installation{files: files, end: known.start.end}), files)
	} else {
		b, err = w.reinstall(ctx, r, known, files, stale.commands)
	}
	failure, failed := errors.AsType[*SetupError](err)
	switch {
	case !failed:
		return b, err
	case nearest == nil:
		return nil, &InstallError{cause: failure}
	}
	if b, err = w.acquire(ctx, r, nearest, files); err == nil {
		b.Stale = failure
	}
	return b, err
}

// try makes an installation, and keeps no checkout of it.
func (w *Workspace) try(ctx context.Context, r Recipe, in *installation) error {
	r.Overlay = nil
	b, err := w.acquire(ctx, r, in, nil)
	if err == nil {
		b.Release()
	}
	return err
}

var unavailable = regexp.MustCompile(`(?i)offline mode|--offline|ENOTCACHED|ENOTFOUND|EAI_AGAIN|ECONN|ENETUNREACH|ETIMEDOUT|E40\d|E50\d|\b(40[134]|429|50[234]) [A-Z]|` +
	`network (is|was|connect)|connection ?(refused|error|reset)|name resolution|resolve host|unknown ?host|no matching (distribution|version)|GOPROXY=off|` +
	`could not (resolve (all|dep)|transfer|find (a version|artifact))|failed to (resolve|download|fetch)|not found in the (cache|package)`)

// reinstall runs the stale commands again on a model's files, and those after them as far
// as they go, since they may have built on what is now replaced. It starts from the whole
// setup, or if the commands cannot run twice, from what the earlier ones leave.
//
// A failure is the model's if nothing was missing, and the same works on the starting files.
func (w *Workspace) reinstall(ctx context.Context, r Recipe, known *installations, files []byte, stale []int) (b *Checkout, err error) {
	for _, base := range []*installation{known.start, known.like(&installation{end: stale[0]})} {
		again := func(files []byte) *installation {
			return known.like(&installation{files: files, first: stale[0], end: known.start.end, base: base, needed: stale})
		}
		b, err = w.acquire(ctx, r, again(files), files)
		failure, failed := errors.AsType[*SetupError](err)
		if !failed || installs.MatchString(failure.command) && unavailable.MatchString(failure.output) {
			break
		}
		control := w.try(ctx, r, again(nil))
		if control == nil {
			return nil, &InstallError{TrialsFault: true, cause: failure}
		} else if _, failed := errors.AsType[*SetupError](control); !failed {
			return nil, control
		}
	}
	return b, err
}

// An InstallError says that setup fails on a trial's files.
type InstallError struct {
	// TrialsFault is set if the trial broke it. Otherwise a dependency cannot be had
	// here, and nothing is known of the trial.
	TrialsFault bool
	cause       *SetupError
}

func (e *InstallError) Error() string {
	if e.TrialsFault {
		return "breaks the setup: " + e.cause.Brief()
	}
	return "the trial changes its dependencies, and they cannot be had in its sandbox (" + e.cause.Brief() + `); with "network: true" they can be fetched`
}
