package shell

import (
	"regexp"
	"slices"
	"strings"
)

// A Role is what a command means for a session's history.
type Role int

// The roles.
const (
	Plain Role = iota
	// Stages changes what git restores files to.
	Stages
	// Commits records work.
	Commits
	// Publishes pushes work or acts on a pull request.
	Publishes
	// Switches checks out another commit, and takes uncommitted work along.
	Switches
	// Merges brings other commits' changes into the files.
	Merges
	// Stashes takes uncommitted work away, and Unstashes brings it back.
	Stashes
	Unstashes
	// Consults reads what only a code host knows, such as review comments.
	Consults
)

var (
	consults  = regexp.MustCompile(`^(?:api|(?:pr|issue|mr|run|ci) (?:view|checks|trace))\b`)
	publishes = regexp.MustCompile(`^(?:pr|mr|release) (?:create|edit|merge|comment|ready|close)\b`)
)

// Role returns the command's role.
func (c Command) Role() Role {
	if program := c.Program(); program == "gh" || program == "glab" {
		switch line := strings.Join(c.Texts()[1:], " "); {
		case strings.HasPrefix(line, "pr checkout"):
			return Switches
		case publishes.MatchString(line):
			return Publishes
		case consults.MatchString(line):
			return Consults
		}
	}
	verb, rest := c.git()
	switch verb {
	case "add":
		return Stages
	case "commit":
		return Commits
	case "push":
		return Publishes
	case "checkout", "switch":
		if !has(rest, "--", ".") && (!has(rest, "-b", "-B", "-c", "-C") || len(operands(rest)) > 1) {
			return Switches
		}
	case "merge", "rebase", "pull", "cherry-pick", "revert", "am":
		return Merges
	case "reset":
		if has(rest, "--hard") {
			return Merges
		}
	case "stash":
		if has(rest, "pop", "apply") {
			return Unstashes
		} else if !has(rest, "list", "show", "drop", "clear") {
			return Stashes
		}
	}
	return Plain
}

// Disambiguated returns "git checkout NAME" with "--" ahead of the names, if those are files.
// Any other command is returned as it is.
func (c Command) Disambiguated(isFile func(name string) bool) Command {
	if verb, rest := c.git(); verb == "checkout" && len(rest) > 0 && !slices.ContainsFunc(rest, func(w Word) bool { return !isFile(w.Text) }) {
		c.Args = slices.Concat(c.Args[:len(c.Args)-len(rest)], []Word{{Text: "--", Exact: true, Source: "--"}}, rest)
	}
	return c
}

// restored returns the files that "git restore" or "git checkout" writes, and whether the command is such a one.
func (c Command) restored() (writes []Write, ok bool) {
	verb, rest := c.git()
	if verb != "restore" && (verb != "checkout" || !has(rest, "--", ".")) {
		return nil, false
	} else if has(rest, "--staged", "-S") && !has(rest, "--worktree", "-W") {
		return nil, true
	}
	dashes := slices.IndexFunc(rest, func(w Word) bool { return w.Text == "--" })
	files := operands(rest[dashes+1:])
	// An option or a revision may name another source than the index.
	fromIndex := dashes == 0 || dashes == 1 && rest[0].Text == "HEAD" || len(files) == len(rest) && (verb == "restore" || len(files) == 1)
	return each(files, Write{Perhaps: true, Restores: fromIndex}), true
}

// GitDir returns the folder that a command works in, which for git follows -C.
func (c Command) GitDir() string {
	if args := c.Texts(); c.Program() == "git" && len(args) > 2 && args[1] == "-C" {
		if !c.Args[2].Exact {
			return c.Dir
		}
		return Resolve(c.Dir, args[2])
	}
	return c.Dir
}

// AddsWorkTree returns the folder that "git worktree add" makes, or "".
func (c Command) AddsWorkTree() string {
	verb, rest := c.git()
	if verb != "worktree" || len(rest) == 0 || rest[0].Text != "add" {
		return ""
	}
	for i := 1; i < len(rest); i++ {
		switch arg := rest[i]; {
		case namesBranch.MatchString(arg.Text):
			i++
		case !arg.Exact:
			return ""
		case !strings.HasPrefix(arg.Text, "-"):
			return Resolve(c.GitDir(), arg.Text)
		}
	}
	return ""
}

var namesBranch = regexp.MustCompile(`^(?:-[fq]*[bB]|--reason)$`)

// git returns the subcommand of a git command and its arguments.
func (c Command) git() (verb string, rest []Word) {
	if c.Program() != "git" {
		return "", nil
	}
	for i := 1; i < len(c.Args); i++ {
		switch arg := c.Args[i].Text; {
		case arg == "-c" || arg == "-C":
			i++
		case !strings.HasPrefix(arg, "-"):
			return arg, c.Args[i+1:]
		}
	}
	return "", nil
}

// has reports whether any of these words is among some arguments.
func has(args []Word, words ...string) bool {
	return slices.ContainsFunc(args, func(w Word) bool { return slices.Contains(words, w.Text) })
}
