package shell

import (
	"regexp"
	"slices"
	"strings"
)

// unwrap drops the programs that only change how another runs, such as "timeout 60".
func (c *Command) unwrap() {
	wrappers := []string{"env", "timeout", "gtimeout", "nice", "nohup", "time", "xargs", "sudo", "exec", "command"}
	for len(c.Args) > 1 && slices.Contains(wrappers, c.Program()) && c.Args[1].Text != "-v" {
		if c.Program() == "xargs" {
			c.Args, c.Certain = append(c.Args, Word{Text: "**"}), false
		}
		c.Args = withoutOptions(c.Args[1:])
	}
	if at := slices.Index(c.Texts(), "-exec"); c.Program() == "find" && at > 0 {
		c.Args = slices.DeleteFunc(c.Args[at+1:], func(w Word) bool { return w.Text == "{}" || w.Text == "+" || w.Text == ";" })
		c.Args, c.Certain = append(c.Args, Word{Text: "**"}), false
	}
}

// withoutOptions drops the flags, numbers and variables ahead of a program's name.
func withoutOptions(args []Word) []Word {
	for len(args) > 0 && (strings.Contains(args[0].Text, "=") || strings.IndexAny(args[0].Text, "-0123456789{") == 0) {
		args = args[1:]
	}
	return args
}

// launchers matches the ways to start a program that a project has installed, and
// modules those to start a tool that is part of another.
var (
	launchers = regexp.MustCompile(`^(?:npx|bunx|(?:uv|poetry|pipenv) run|(?:pnpm|bundle|mise) exec) `)
	modules   = regexp.MustCompile(`^(?:(python[\d.]* -m|go tool) |(pnpm|yarn) (?:vitest|jest|tsc)(?: |$))`)
)

// Launched returns the command that a launcher such as npx or "uv run" starts, or c.
func (c Command) Launched() Command {
	if launcher := launchers.FindString(c.line()); launcher != "" {
		c.Args = c.Args[min(strings.Count(launcher, " "), len(c.Args)):]
		c.skipLauncherOptions()
		return c.Launched()
	}
	return c
}

// takesValue matches the options of launchers that are followed by a value.
var takesValue = regexp.MustCompile(`^(?:-p|--(?:package|extra|group|only-group|no-group|with|with-editable|with-requirements|python|project|directory|env-file))$`)

// skipLauncherOptions drops what is ahead of the program's name, and follows uv's --directory.
func (c *Command) skipLauncherOptions() {
	for len(c.Args) > 0 && len(withoutOptions(c.Args[:1])) == 0 {
		name, value, joined := strings.Cut(c.Args[0].Text, "=")
		if c.Args = c.Args[1:]; !joined && takesValue.MatchString(name) && len(c.Args) > 0 {
			value, c.Args = c.Args[0].Text, c.Args[1:]
		}
		if name == "--directory" {
			c.Dir = Resolve(c.Dir, value)
		}
	}
}

// Tool is Launched that also looks behind "python -m", "go tool" and the like.
func (c Command) Tool() Command {
	c = c.Launched()
	if host := modules.FindStringSubmatch(c.line()); host != nil {
		c.Args = c.Args[min(len(strings.Fields(host[1]+host[2])), len(c.Args)):]
	}
	return c
}

// line returns the program's name and the text of its arguments.
func (c Command) line() string {
	return strings.Join(append([]string{c.Program()}, c.Texts()[min(1, len(c.Args)):]...), " ")
}
