package git

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// git prepares a command that can neither fetch nor be redirected to another
// repository by the environment. Older versions ignore GIT_NO_LAZY_FETCH, so
// every transport is forbidden too.
func (r *Repo) git(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"--git-dir=" + r.gitDir}, args...)...)
	cmd.Dir = r.root
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1",
	}
	return cmd
}

func (r *Repo) readWithGit(ids []plumbing.Hash, into map[plumbing.Hash]Object) error {
	var request, stderr bytes.Buffer
	for _, id := range ids {
		fmt.Fprintln(&request, id)
	}
	cmd := r.git("cat-file", "--batch", "--buffer")
	cmd.Stdin, cmd.Stderr = &request, &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("%s: %w %s, and git could not be asked for it: %w", r.root, ErrMissingObject, ids[0], err)
	}
	replies := bufio.NewReader(stdout)
	for len(ids) > 0 {
		object, err := readReply(replies)
		if err != nil {
			break
		}
		into[ids[0]], ids = object, ids[1:]
	}
	_ = stdout.Close()
	_ = cmd.Wait() // the replies tell whether it worked
	if len(ids) == 0 {
		return nil
	}
	said := ""
	if lines := strings.Split(strings.TrimSpace(stderr.String()), "\n"); lines[0] != "" {
		said = " (git: " + lines[len(lines)-1] + ")"
	}
	return fmt.Errorf(`%s: %w %s%s; in a partial clone run "git fetch --refetch --no-filter", otherwise "git fsck"`,
		r.root, ErrMissingObject, ids[0], said)
}

// readReply reads one object from the output of "git cat-file --batch".
func readReply(replies *bufio.Reader) (Object, error) {
	header, err := replies.ReadString('\n')
	if err != nil {
		return Object{}, err
	}
	var id, kind string
	var size int
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil {
		return Object{}, err
	}
	data := make([]byte, size+len("\n"))
	if _, err := io.ReadFull(replies, data); err != nil {
		return Object{}, err
	}
	objectType, err := plumbing.ParseObjectType(kind)
	return Object{Type: objectType, Data: data[:size]}, err
}

// setting returns a value of git's configuration as a type, or "". Unlike our other
// calls of git, this one reads the user's own settings.
func (r *Repo) setting(kind, name string) string {
	value, _ := exec.Command("git", "--git-dir="+r.gitDir, "config", "--type="+kind, name).Output()
	return strings.TrimSpace(string(value))
}
