package workspace

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/check"
	"replaybench/internal/sandbox"
)

// AcquireFor returns a checkout that holds files, a diff from the starting files, and whose
// setup fits them. trusted says that no model wrote them, so that setup can run on them
// as on the starting files. On a model's files, the commands that read a changed file run
// again with only the trial's rights.
//
// If that fails for a change of the model's dependencies, the error is an *InstallError.
// If it fails otherwise, the checkout has the setup of the starting files, and says why in Stale.
func (w *Workspace) AcquireFor(ctx context.Context, r Recipe, files []byte, trusted bool) (*Checkout, error) {
	known := w.installationsOf(r)
	start := known.list()[0]
	if len(r.Settings.Setup) == 0 || len(files) == 0 {
		return w.acquire(ctx, r, start, files)
	}
	if inputs, _ := start.state(); inputs == nil {
		first, err := w.acquire(ctx, r, start, nil)
		if err != nil {
			return nil, err
		}
		first.Release()
	}
	var stale staleness
	for _, each := range known.list() {
		inputs, _ := each.state()
		if inputs == nil {
			continue
		}
		_, changes, err := w.Between(r, each.files, files)
		if err != nil {
			return nil, err
		}
		found := staleFor(changes, r.Settings.Setup, inputs)
		if len(found.commands) == 0 {
			return w.acquire(ctx, r, each, files)
		} else if each == start {
			stale = found
		}
	}

	var b *Checkout
	var err error
	if trusted {
		b, err = w.installOn(ctx, r, known.on(files))
	} else {
		b, err = w.reinstall(ctx, r, start, files, stale)
	}
	failure, failed := errors.AsType[*SetupError](err)
	switch {
	case !failed:
		return b, err
	case stale.dependencies && !trusted:
		return nil, w.explain(ctx, r, start, stale, failure)
	}
	if b, err = w.acquire(ctx, r, start, files); err == nil {
		b.Stale = failure
	}
	return b, err
}

// installOn is acquire for the recording's files. A setup that fails on those is not run again.
func (w *Workspace) installOn(ctx context.Context, r Recipe, in *installation) (*Checkout, error) {
	if _, failure := in.state(); failure != nil {
		return nil, failure
	}
	b, err := w.acquire(ctx, r, in, in.files)
	if failure, failed := errors.AsType[*SetupError](err); failed {
		in.mu.Lock()
		in.failure = failure
		in.mu.Unlock()
	}
	return b, err
}

// frozen matches what makes an installer refuse a lock file that is out of date. An
// agent with no network could not have brought it up to date.
var frozen = regexp.MustCompile(`\s--(frozen-lockfile|frozen|locked|immutable)\b`)

// reinstall runs the stale commands again on a model's files. Those after them follow as
// far as they can, since they may have built on what is now replaced.
func (w *Workspace) reinstall(ctx context.Context, r Recipe, start *installation, files []byte, stale staleness) (*Checkout, error) {
	b, err := w.acquire(ctx, r, start, files)
	if err != nil {
		return nil, err
	}
	scope := b.scope()
	scope.Install = strings.Join(r.Settings.Setup, "\n")
	w.quiet.RLock()
	defer w.quiet.RUnlock()
	err = b.inBox(ctx, scope, func(ctx context.Context, box *sandbox.Box) error {
		for i := stale.commands[0]; i < len(r.Settings.Setup); i++ {
			command := strings.ReplaceAll(frozen.ReplaceAllString(r.Settings.Setup[i], ""), "npm ci", "npm install")
			err := runSetup(ctx, box, r.Settings, i, command)
			if _, failed := errors.AsType[*SetupError](err); err != nil && (!failed || slices.Contains(stale.commands, i)) {
				return err
			}
		}
		return nil
	})
	if err != nil {
		b.Release()
		return nil, err
	}
	return b, nil
}

// An InstallError says that setup fails on the dependencies that a trial asks for.
type InstallError struct {
	// TrialsFault is set if the trial broke its manifest. Otherwise a dependency
	// cannot be had here, and nothing is known of the trial.
	TrialsFault bool
	cause       *SetupError
}

func (e *InstallError) Error() string {
	failure := fmt.Sprintf("%q exits %d: %s", e.cause.Command, e.cause.Code, check.ErrorLine(e.cause.Output))
	if e.TrialsFault {
		return "breaks the setup: " + failure
	}
	return "the trial changes its dependencies, and they cannot be had in its sandbox (" + failure + `); with "network: true" they can be fetched`
}

var unavailable = regexp.MustCompile(`(?i)offline|ENOTCACHED|ENOTFOUND|EAI_AGAIN|ECONN|ENETUNREACH|ETIMEDOUT|E40\d|E50\d|\b(40[134]|429|50[234])\b|network|connect|` +
	`name resolution|resolve host|unknown ?host|no matching (distribution|version)|GOPROXY=off|could not (resolve|transfer|find)|failed to (resolve|download|fetch)|not found in the`)

// explain finds out whose fault a failed installation is. It is the trial's only if
// nothing was missing, and the same commands work again on the starting files.
func (w *Workspace) explain(ctx context.Context, r Recipe, start *installation, stale staleness, failure *SetupError) error {
	if unavailable.MatchString(failure.Output) {
		return &InstallError{cause: failure}
	}
	control, err := w.reinstall(ctx, r, start, nil, stale)
	if err == nil {
		control.Release()
	} else if _, failed := errors.AsType[*SetupError](err); !failed {
		return err
	}
	return &InstallError{TrialsFault: err == nil, cause: failure}
}
