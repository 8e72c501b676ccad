package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	landlocksys "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"replaybench/internal/disk"
	"replaybench/internal/sandbox/supervise"
)

// The Landlock versions that brought what we use.
const (
	abiRename      = 2
	abiTruncate    = 3
	abiScopes      = 6
	abiUnixSockets = 9
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

// landlocked leaves TCP and UDP alone: Landlock tells ports apart but not hosts,
// so closing them would stop tests from dialling their own servers.
type landlocked struct{ abi int }

func newLandlock() (level, error) {
	abi, err := landlocksys.LandlockGetABIVersion()
	if err != nil {
		return nil, fmt.Errorf("not enabled in this kernel: %w", err)
	}
	if abi < abiRename {
		return nil, fmt.Errorf("version %d cannot move files between folders", abi)
	}
	return landlocked{abi}, nil
}

func (landlocked) name() string { return landlockName }

func (l landlocked) gaps() []string {
	gaps := []string{
		"Commands can reach the network and local services over TCP and UDP.",
		"Commands can list your processes with their arguments, and can see and change the modes and times of your files.",
	}
	if l.abi < abiUnixSockets {
		gaps = append(gaps, "Commands can connect to Unix sockets, such as Docker's or systemd's, and so have those services act for them outside the sandbox.")
	}
	if l.abi < abiScopes {
		gaps = append(gaps, "Commands can signal your other processes, and outlive a trial by killing their supervisor.")
	}
	if l.abi < abiTruncate {
		gaps = append(gaps, "Commands can empty your files outside the work tree.")
	}
	return gaps
}

func (landlocked) run(ctx context.Context, l launch) (int, error) {
	// Another process's environ, mem and fd need ptrace rights, which Landlock withholds.
	rules := []landlock.Rule{
		landlock.RODirs("/proc"),
		landlock.RODirs(l.helpers).WithResolveUnix(),
		landlock.RWFiles(devices...).WithIoctlDev().IgnoreIfMissing(),
	}
	for _, g := range l.view.grants {
		rules = appendRules(rules, g, l.view.hidden)
	}
	config := landlock.Config{HandledAccessFS: landlock.V9.HandledAccessFS, Scoped: landlock.V9.Scoped}
	fd, _, err := config.BestEffort().NewRulesetFD(rules...)
	if err != nil {
		return 0, err
	}
	if fd < 0 {
		return 0, errors.New("the kernel would enforce no Landlock rule")
	}
	ruleset := os.NewFile(uintptr(fd), "ruleset")
	defer ruleset.Close()
	return supervise.Run(ctx, l.Process, ruleset)
}

// appendRules allows g. Landlock has no rule that denies, so a folder with
// something hidden in it is allowed entry by entry.
func appendRules(rules []landlock.Rule, g grant, hidden []string) []landlock.Rule {
	if slices.ContainsFunc(hidden, func(path string) bool { return path != g.path && disk.Within(path, g.path) }) {
		entries, _ := os.ReadDir(g.path)
		for _, entry := range entries {
			path := filepath.Join(g.path, entry.Name())
			if entry.Type()&os.ModeSymlink == 0 && !slices.Contains(hidden, path) {
				rules = appendRules(rules, grant{path: path, dir: entry.IsDir(), write: g.write}, hidden)
			}
		}
		return rules
	}
	rule := landlock.ROFiles(g.path)
	switch {
	case g.dir && g.write:
		rule = landlock.RWDirs(g.path).WithRefer().WithResolveUnix()
	case g.dir:
		rule = landlock.RODirs(g.path)
	case g.write:
		rule = landlock.RWFiles(g.path)
	}
	return append(rules, rule.IgnoreIfMissing())
}
