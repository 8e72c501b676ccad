package setup

import (
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/toolcall/shell"
)

// flags are the options that a package manager may be given. One that ends in "="
// takes a value. A command with any other is no evidence: without its private index,
// say, it would install something else.
type flags struct{ kept, dropped string }

var (
	nodeFlags = flags{
		kept: "--ignore-scripts --legacy-peer-deps --ignore-engines --prefix= --cwd= --dir= -C=",
		dropped: "--frozen-lockfile --no-frozen-lockfile --immutable --pure-lockfile --prefer-offline --no-audit --no-fund --no-save " +
			"--no-progress --no-package-lock --non-interactive --silent --quiet --recursive -r --include= --loglevel= --network-timeout=",
	}
	uvFlags = flags{
		kept:    "--all-extras --all-groups --extra= --group= --directory= --project=",
		dropped: "--frozen --locked --dev --all-packages --quiet -q --no-progress --no-cache --package= --python= -p=",
	}
	poetryFlags = flags{
		kept:    "--all-extras --all-groups --no-root --extras= -E= --with= --directory= -C=",
		dropped: "--no-interaction -n --no-ansi --sync --quiet -q -v -vv -vvv",
	}
	pipFlags = flags{
		kept:    "--requirement= -r= --editable= -e= --group=",
		dropped: "--upgrade -U --quiet -q --no-cache-dir --user --system --break-system-packages --disable-pip-version-check",
	}
)

var (
	plainValue = regexp.MustCompile(`^[\w.][\w./,\[\]-]*$`)
	pipProgram = regexp.MustCompile(`^pip[\d.]*$`)
)

// read sorts args into the kept options, as "--name value", and the other words.
func (f flags) read(args []string) (options, operands []string, ok bool) {
	kept := strings.Fields(f.kept)
	known := slices.Concat(kept, strings.Fields(f.dropped))
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(name, "-"):
			operands = append(operands, args[i])
		case slices.Contains(kept, args[i]) && !joined:
			options = append(options, name)
		case slices.Contains(known, name+"="):
			if !joined && i+1 < len(args) {
				i++
				value = args[i]
			}
			if !plainValue.MatchString(value) {
				return nil, nil, false
			} else if slices.Contains(kept, name+"=") {
				options = append(options, name+" "+value)
			}
		case !slices.Contains(known, args[i]):
			return nil, nil, false
		}
	}
	return options, operands, true
}

// take removes the options of these names, and returns their values.
func (in *install) take(names ...string) (values []string) {
	in.options = slices.DeleteFunc(in.options, func(option string) bool {
		name, value, _ := strings.Cut(option, " ")
		if slices.Contains(names, name) {
			values = append(values, value)
		}
		return slices.Contains(names, name)
	})
	return values
}

// reduce returns what a command says of how to install a project. Maven, Gradle and
// "uv run" install as they go, so their runs count too.
func reduce(c shell.Command) (in install, ok bool) {
	if c.Program() != "uv" {
		c = c.Tool()
	}
	if len(c.Args) == 0 {
		return in, false
	}
	program, args := c.Program(), c.Texts()[1:]
	in = install{dir: c.Dir, manager: program}
	var operands []string
	switch {
	case program == "go":
		return in, len(args) > 1 && args[0] == "mod" && args[1] == "download"
	case program == "cargo":
		in.family = rust
		return in, len(args) > 0 && (args[0] == "fetch" || args[0] == "test" || args[0] == "nextest")
	case slices.Contains([]string{"mvn", "mvnw", "gradle", "gradlew"}, program):
		return reduceJava(in, args)
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program):
		in.family = node
		in.options, operands, ok = nodeFlags.read(args)
		// With a package's name, the command changes the manifest, which is the session's work.
		ok = ok && (isOneOf(operands, "install", "i", "ci") || program == "yarn" && operands == nil)
	case program == "poetry":
		in.family = python
		in.options, operands, ok = poetryFlags.read(args)
		ok = ok && isOneOf(operands, "install", "sync")
	case pipProgram.MatchString(program):
		in.manager = "pip"
		return reducePip(in, args)
	case program == "uv" && len(args) > 0 && args[0] == "pip":
		in.manager = "uv pip"
		return reducePip(in, args[1:])
	case program == "uv":
		in.family = python
		if len(args) > 0 && args[0] == "run" {
			args = args[:max(1, len(args)-len(c.Launched().Args))]
		}
		in.options, operands, ok = uvFlags.read(args)
		ok = ok && isOneOf(operands, "sync", "run")
	}
	for _, dir := range in.take("--prefix", "--cwd", "--dir", "-C", "--directory", "--project") {
		in.dir = shell.Resolve(in.dir, dir)
	}
	return in, ok
}

func isOneOf(operands []string, verbs ...string) bool {
	return len(operands) == 1 && slices.Contains(verbs, operands[0])
}

func reduceJava(in install, args []string) (install, bool) {
	in.family = maven
	if strings.HasPrefix(in.manager, "gradle") {
		in.family = gradle
	}
	if strings.HasSuffix(in.manager, "w") {
		in.manager = "./" + in.manager
	}
	tests := false
	for _, arg := range args {
		goal := arg[strings.LastIndexByte(arg, ':')+1:]
		tests = tests || slices.Contains([]string{"test", "verify", "check", "build", "package", "install"}, goal)
		if goal == "verify" && in.family == maven || goal == "check" && in.family == gradle {
			in.options = []string{goal}
		}
	}
	return in, tests
}

var (
	packageSpec = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*(?:\[[\w,-]+\])?(?:[<>=~!]=?[\w.]+,?)*$`)
	archive     = regexp.MustCompile(`\.(?:whl|zip|gz)$`)
	// installers are the user's to provide, and of no use inside the project's environment.
	installers = []string{"pip", "pipx", "pipenv", "poetry", "uv", "virtualenv", "tox", "nox"}
)

func reducePip(in install, args []string) (_ install, ok bool) {
	var operands []string
	in.family = python
	if in.options, operands, ok = pipFlags.read(args); !ok || len(operands) == 0 || operands[0] != "install" {
		return in, false
	}
	in.requirements, in.locals = in.take("-r", "--requirement"), in.take("-e", "--editable")
	for _, operand := range operands[1:] {
		switch {
		case plainValue.MatchString(operand) && (operand[0] == '.' || strings.Contains(operand, "/")):
			in.locals = append(in.locals, operand)
		case packageSpec.MatchString(operand) && !archive.MatchString(operand) && !slices.Contains(installers, packageName(operand)):
			in.packages = append(in.packages, operand)
		}
	}
	return in, true
}
