package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"replaybench/internal/check"
	"replaybench/internal/git/patch"
	"replaybench/internal/sandbox"
	"replaybench/internal/text"
	"replaybench/internal/text/clip"
	"replaybench/internal/toolcall/shell"
	"replaybench/internal/workspace/manifest"
	"replaybench/suites"
)

// An installation is a recipe's setup, run on one set of files that no model wrote: the
// starting files, or the recording's where those need other dependencies. It serves
// any files that agree with these in all that the setup read.
type installation struct {
	// files leads from the starting files.
	files []byte

	mu sync.Mutex
	// inputs holds what each command read. It is nil until the setup has run.
	inputs []map[string]bool
	// failure is why a setup on the recording's files failed, if it did.
	failure error
}

// installations holds those of one recipe, the starting files' first.
type installations struct {
	mu  sync.Mutex
	all []*installation
}

func (r Recipe) setupKey() string {
	return fmt.Sprintf("%q %q %t", r.Settings.Setup, r.Settings.Env, r.Settings.Network)
}

func (w *Workspace) installationsOf(r Recipe) *installations {
	key := fmt.Sprint(r.Repo, r.Base, text.Hash(string(r.Start)), r.setupKey())
	known, _ := w.installed.LoadOrStore(key, &installations{all: []*installation{{}}})
	return known.(*installations)
}

func (in *installations) list() []*installation {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.all)
}

// on returns the installation on these files, which may not have run yet.
func (in *installations) on(files []byte) *installation {
	in.mu.Lock()
	defer in.mu.Unlock()
	at := slices.IndexFunc(in.all, func(each *installation) bool { return bytes.Equal(each.files, files) })
	if at < 0 {
		at, in.all = len(in.all), append(in.all, &installation{files: files})
	}
	return in.all[at]
}

func (in *installation) state() (inputs []map[string]bool, failure error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.inputs, in.failure
}

// install runs the setup on an installation's files, notes what each command reads,
// and leaves the starting files again beside what it made.
func (b *Checkout) install(ctx context.Context, in *installation) error {
	b.quiet.RLock()
	defer b.quiet.RUnlock()
	if err := b.Set(in.files); err != nil {
		return err
	}
	if _, err := b.Opened(); err != nil {
		return err
	}
	scope := b.scope()
	scope.Setup = true
	var inputs []map[string]bool
	err := b.inBox(ctx, scope, func(ctx context.Context, box *sandbox.Box) error {
		for i, command := range b.settings.Setup {
			if err := runSetup(ctx, box, b.settings, i, command); err != nil {
				return err
			}
			opened, err := b.Opened()
			if err != nil {
				return err
			}
			inputs = append(inputs, map[string]bool{})
			for _, path := range opened {
				inputs[i][path] = true
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	in.mu.Lock()
	in.inputs = inputs
	in.mu.Unlock()
	changed, err := patch.Paths(in.files)
	if err != nil || len(changed) == 0 {
		return err
	}
	return b.Restore(nil, func(path string) bool { return slices.Contains(changed, path) })
}

// inBox has do run setup's commands in a new box, under setup's time limit.
func (b *Checkout) inBox(ctx context.Context, scope sandbox.Scope, do func(context.Context, *sandbox.Box) error) error {
	limit := time.Duration(b.settings.Limits.SetupTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took over %s; raise limits.setup_timeout", limit))
	defer cancel()
	box := b.sandbox.Open(scope)
	return errors.Join(do(ctx, box), box.Close())
}

// A SetupError is a command of setup's that failed.
type SetupError struct {
	Command string
	Code    int
	Output  string
	// position is the file and line of the command, if it is in a file.
	position string
}

func (e *SetupError) Error() string {
	message := fmt.Sprintf("setup %q exits %d: %s", e.Command, e.Code, check.ErrorLine(e.Output))
	if e.position == "" {
		return message
	}
	return message + "; correct it at " + e.position
}

func runSetup(ctx context.Context, box *sandbox.Box, settings suites.Settings, index int, command string) error {
	output := clip.NewBuffer(16 << 10)
	switch code, err := box.Run(ctx, sandbox.Command{Args: sandbox.Shell(command), Stdout: output, Stderr: output}); {
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("setup %q: %w", command, context.Cause(ctx))
	case err != nil:
		return fmt.Errorf("setup %q: %w", command, err)
	case code != 0:
		return &SetupError{command, code, output.String(), settings.SetupPosition(index)}
	default:
		return nil
	}
}

// A staleness says which of an installation's commands would do something else on other files.
type staleness struct {
	commands []int
	// dependencies says that the files ask for other dependencies.
	dependencies bool
}

// rebuildsItself matches the tools that see to changed sources each time that they test.
var rebuildsItself = regexp.MustCompile(`^(cd|\[|test|true|go|cargo|mvnw?|gradlew?)$`)

// staleFor holds changes against what each command of a setup read.
func staleFor(changes []patch.Change, commands []string, inputs []map[string]bool) (stale staleness) {
	for i, command := range commands {
		builds := slices.ContainsFunc(shell.Parse(command, "."), func(c shell.Command) bool { return !rebuildsItself.MatchString(c.Program()) })
		affected := false
		for _, c := range changes {
			// A command that names a file counts as reading it, since some file systems do not tell.
			read := inputs[i][c.Path] || slices.Contains(strings.FieldsFunc(command, isSeparator), c.Path)
			switch {
			case !manifest.Is(c.Path):
				affected = affected || read && builds
			case manifest.SameDependencies(c.Path, contentOf(c.Old), contentOf(c.New)):
			case read || len(inputs[i]) == 0 && installs.MatchString(command):
				affected, stale.dependencies = true, true
			case c.Old == nil:
				affected = affected || installs.MatchString(command)
			}
		}
		if affected {
			stale.commands = append(stale.commands, i)
		}
	}
	return stale
}

var installs = regexp.MustCompile(`\b(install|ci|sync|download|fetch|mvnw?|gradlew?)\b`)

func isSeparator(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"=", r) }

func contentOf(f *patch.File) []byte {
	if f == nil {
		return nil
	}
	return f.Data
}
