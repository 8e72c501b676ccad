// Package checkrun runs a check in a box and reads its results per test.
package checkrun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"replaybench/internal/check"
	"replaybench/internal/sandbox"
	"replaybench/internal/text/clip"
)

// longestOutput is how much of a check's output is kept, in bytes.
const longestOutput = 64 << 10

// Spec is a check to run.
type Spec struct {
	// Command is a shell script, run in the work tree.
	Command string
	// JUnit is an optional glob, relative to the work tree, of the JUnit XML files
	// that Command writes. Files that match it beforehand are removed.
	JUnit string
	// Timeout is no limit when zero.
	Timeout time.Duration
}

// Run runs a check. Whatever the code under test does is in the result; the
// error is for a bad spec, a broken sandbox or the end of ctx.
func Run(ctx context.Context, box *sandbox.Box, spec Spec) (check.Result, error) {
	result, err := run(ctx, box, spec)
	if err != nil {
		return check.Result{}, fmt.Errorf("check %q: %w", spec.Command, err)
	}
	return result, nil
}

func run(ctx context.Context, box *sandbox.Box, spec Spec) (check.Result, error) {
	result := check.Result{Command: spec.Command}
	if strings.TrimSpace(spec.Command) == "" {
		return result, errors.New("the command is empty; give one, or remove the check")
	}
	if err := removeReports(box.Work(), spec.JUnit); err != nil {
		return result, err
	}
	home, err := box.Home()
	if err != nil {
		return result, err
	}
	dir, err := os.MkdirTemp(home, ".check-")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(dir)
	if err := installGoWrapper(dir); err != nil {
		return result, err
	}
	found := &findings{}
	finishGo, err := listen(filepath.Join(dir, goPipe), found.readGoTests)
	if err != nil {
		return result, err
	}
	defer finishGo()
	finishPytest, err := listen(filepath.Join(dir, pytestPipe), found.readJUnit)
	if err != nil {
		return result, err
	}
	defer finishPytest()

	limited := ctx
	if spec.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, spec.Timeout)
		defer cancel()
	}
	output := clip.NewBuffer(longestOutput)
	text := &textReader{found: found}
	both := io.MultiWriter(output, text)
	started := time.Now()
	result.ExitCode, err = box.Run(limited, sandbox.Command{Args: sandbox.Shell(prelude(dir, spec) + spec.Command), Stdout: both, Stderr: both})
	result.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	result.TimedOut = errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil
	if err != nil && !result.TimedOut {
		return result, err
	}
	finishGo()
	finishPytest()
	text.finish()
	found.readReports(box.Work(), spec.JUnit)

	result.Tests, result.Output = found.tests, output.String()
	if found.broken {
		result.Broken = cmp.Or(check.ErrorLine(cmp.Or(found.cause, result.Output)), "the tests could not run")
	}
	return result, nil
}

const pytestPipe = "pytest.xml"

// prelude sets the shell up so that failures show. It is one line, so that the
// command's own line numbers stay right.
func prelude(dir string, spec Spec) string {
	script := `command set -o pipefail 2>/dev/null; export GOFLAGS="${GOFLAGS:+$GOFLAGS }-count=1"; `
	// The wrapper must not make a script believe that Go is installed.
	script += `command -v go >/dev/null && PATH=` + quote(dir) + `:$PATH; `
	if spec.JUnit == "" && !strings.Contains(spec.Command, "no:junitxml") {
		option := quote("--junitxml=" + filepath.Join(dir, pytestPipe))
		script += `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS "` + quote(option) + "; "
	}
	return script
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
