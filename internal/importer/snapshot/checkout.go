package snapshot

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// A checkout asks the real git, with the user's own settings, what has changed.
type checkout struct {
	ctx  context.Context
	root string
}

// A change is what git says of a path. mode is zero if it is untracked or gone,
// and id is a submodule's commit.
type change struct {
	mode patch.Mode
	id   string
}

// git prepares a command that does not refresh the index, and that the
// environment cannot send to another repository.
func (c checkout) git(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.ctx, "git", args...)
	cmd.Dir, cmd.WaitDelay = c.root, 100*time.Millisecond
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_CONFIG")
	}), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1")
	return cmd
}

func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git: %w: %s", err, strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

// status returns HEAD, or "" ahead of the first commit, and what differs from it.
func (c checkout) status() (head string, changes map[string]change, err error) {
	out, err := output(c.git("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty"))
	changes = map[string]change{}
	for record := range strings.SplitSeq(out, "\x00") {
		switch kind, rest, _ := strings.Cut(record, " "); {
		case strings.HasPrefix(record, "# branch.oid ") && !strings.Contains(record, "("):
			head = strings.TrimPrefix(record, "# branch.oid ")
		case kind == "1":
			fields := strings.SplitN(rest, " ", 8)
			changes[fields[7]] = change{modeOf(fields[4]), fields[6]}
		case kind == "u":
			fields := strings.SplitN(rest, " ", 10)
			changes[fields[9]] = change{modeOf(fields[5]), fields[7]}
		case kind == "?" && !strings.HasSuffix(rest, "/"):
			changes[rest] = change{}
		}
	}
	return head, changes, err
}

// anchor returns head's newest ancestor on the default branch, or else head.
func (c checkout) anchor(head string) string {
	if head == "" {
		return ""
	}
	branches := git.DefaultBranches
	out, _ := output(c.git(append([]string{"for-each-ref", "--format=%(refname)"}, branches...)...))
	if i := slices.IndexFunc(branches, func(name string) bool { return slices.Contains(strings.Fields(out), name) }); i >= 0 {
		if base, err := output(c.git("merge-base", head, branches[i])); err == nil {
			return strings.TrimSpace(base)
		}
	}
	return head
}

// addCommitted adds the paths that differ between two commits.
func (c checkout) addCommitted(changes map[string]change, base, head string) error {
	out, err := output(c.git("diff-tree", "-r", "-z", "--no-renames", base, head))
	for records := strings.Split(out, "\x00"); len(records) > 1; records = records[2:] {
		if _, dirty := changes[records[1]]; !dirty {
			fields := strings.Fields(records[0])
			changes[records[1]] = change{modeOf(fields[1]), fields[3]}
		}
	}
	return err
}

func modeOf(octal string) patch.Mode {
	mode, _ := strconv.ParseUint(octal, 8, 32)
	return patch.Mode(mode)
}
