package checks

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/importer/shell"
)

// A bare command is a build or a test, less all that picks single tests, shapes
// output or could do anything else. Only words that this file allows get into one.
type bare struct {
	// family groups the commands that can stand in for each other.
	family string
	rank   rank
	dir    string
	words  []string
	// targets are the packages or files to test. None means all.
	targets []string
}

// rank orders the commands of a family, best first.
type rank int

const (
	tests rank = iota
	// wrapped tests run through a task runner, which may be missing or do more.
	wrapped
	builds
)

var (
	plainWord  = regexp.MustCompile(`^[\w@.][\w@./:,+=-]*$`)
	testTask   = regexp.MustCompile(`^(?:tests?|check|unit|unit-?tests?|tests?[:_-](?:unit|all|ci|short|fast))$`)
	buildTask  = regexp.MustCompile(`^(?:build|all|compile|typecheck|type-check)$`)
	python     = regexp.MustCompile(`^python[\d.]*$`)
	testScript = regexp.MustCompile(`^(?:[\w-]+/)*(?:tests?|run[_-]tests|[\w-]+[_.-]test|test[_-][\w-]+)\.sh$`)
)

// reduce returns the bare form of a build or test command.
func reduce(c shell.Command) (b bare, ok bool) {
	if len(c.Args) == 0 || c.Dir != "." && !plainWord.MatchString(c.Dir) {
		return b, false
	}
	program, args := launched(c.Program(), c.Texts()[1:])
	verb := ""
	if len(args) > 0 {
		verb = args[0]
	}
	switch {
	case program == "gotestsum":
		_, args, _ = cut(args, "--")
		b = goCommand("test", append([]string{"./..."}[:1-min(1, len(args))], args...))
	case program == "go" && slices.Contains([]string{"test", "build", "vet"}, verb):
		b = goCommand(verb, args[1:])
	case program == "pytest":
		b = bare{family: "python", words: []string{"python3", "-m", "pytest"}, targets: testPaths(args)}
	case program == "unittest":
		b = bare{family: "python", rank: wrapped, words: slices.Concat([]string{"python3", "-m", "unittest", "discover"}, kept(args, nil, "-s", "-t"))}
	case program == "cargo":
		b = cargoCommand(args)
	case slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "make", "just", "task", "mise"}, program):
		b = taskCommand(program, args)
	case program == "vitest", program == "jest", program == "mocha":
		b = bare{family: "node", words: []string{"npx", "--no-install", program}}
		if program == "vitest" {
			b.words = append(b.words, "run")
		}
	case program == "node" && slices.Contains(args, "--test"):
		b = bare{family: "node", words: []string{"node", "--test"}}
	case program == "tsc":
		b = bare{family: "node", rank: builds, words: []string{"npx", "--no-install", "tsc", "--noEmit"}}
	case (program == "sh" || program == "bash") && testScript.MatchString(path.Clean(verb)):
		b = bare{family: "script", words: []string{program, path.Clean(verb)}}
	case testScript.MatchString(path.Clean(c.Args[0].Text)):
		b = bare{family: "script", words: []string{"./" + path.Clean(c.Args[0].Text)}}
	}
	b.dir = c.Dir
	return b, len(b.words) > 0
}

// launched returns the program that a launcher such as npx or "uv run" starts.
func launched(program string, args []string) (string, []string) {
	switch {
	case len(args) > 1 && slices.Contains([]string{"uv run", "poetry run", "pnpm exec", "go tool"}, program+" "+args[0]),
		len(args) > 1 && python.MatchString(program) && args[0] == "-m":
		return launched(path.Base(args[1]), args[2:])
	case len(args) > 0 && (program == "npx" || program == "bunx"),
		len(args) > 0 && (program == "pnpm" || program == "yarn") && slices.Contains([]string{"vitest", "jest", "tsc"}, args[0]):
		return args[0], args[1:]
	}
	return program, args
}

func goCommand(verb string, args []string) bare {
	args, _, _ = cut(args, "-args")
	b := bare{family: "go", words: slices.Concat([]string{"go", verb}, kept(args, []string{"-short"}, "-tags"))}
	for i, arg := range args {
		if (arg == "." || strings.HasPrefix(arg, "./")) && isInside(arg) && (i == 0 || !takesPath.MatchString(args[i-1])) {
			b.targets = append(b.targets, strings.TrimSuffix(arg, "/"))
		}
	}
	if verb != "test" {
		// With one package, a build would leave its program in the tree.
		b.rank, b.targets = builds, []string{"./..."}
	} else if len(b.targets) == 0 {
		b.targets = []string{"."}
	}
	return b
}

var takesPath = regexp.MustCompile(`^--?(?:o|C|exec|toolexec|run|bench|coverpkg|\w*profile|overlay|modfile|ignore|deselect|rootdir|c|cov)$`)

func testPaths(args []string) (paths []string) {
	for i, arg := range args {
		file, _, _ := strings.Cut(arg, "::")
		looksLikePath := strings.Contains(file, "/") || strings.HasSuffix(file, ".py") || file == "tests" || file == "test"
		if looksLikePath && isInside(file) && (i == 0 || !takesPath.MatchString(args[i-1])) {
			paths = append(paths, path.Clean(file))
		}
	}
	return paths
}

func isInside(name string) bool {
	return plainWord.MatchString(name) && !slices.Contains(strings.Split(name, "/"), "..")
}

func cargoCommand(args []string) bare {
	args, _, _ = cut(args, "--")
	options := kept(args, []string{"--workspace", "--all-features", "--lib"}, "-p", "--package", "--features")
	switch {
	case len(args) == 0:
	case args[0] == "test" || args[0] == "nextest":
		return bare{family: "rust", words: slices.Concat([]string{"cargo", "test"}, options)}
	case args[0] == "build" || args[0] == "check":
		return bare{family: "rust", rank: builds, words: slices.Concat([]string{"cargo", "check"}, options)}
	}
	return bare{}
}

// taskCommand keeps one task whose name says that it tests or builds.
func taskCommand(program string, args []string) bare {
	args, _, _ = cut(args, "--")
	b := bare{family: "node", words: slices.Concat([]string{program}, kept(args, nil, "--filter", "--workspace", "--prefix", "-C"))}
	names := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return arg == "run" || strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") || slices.Contains(b.words, arg)
	})
	isRunner := slices.Contains([]string{"make", "just", "task", "mise"}, program)
	if isRunner {
		b.family, b.rank = "task", wrapped
	}
	if program == "make" && len(names) == 0 {
		b.rank = builds
		return b
	}
	if program != "make" {
		names = names[:min(1, len(names))]
	}
	at := slices.IndexFunc(names, testTask.MatchString)
	if at < 0 {
		at, b.rank = slices.IndexFunc(names, buildTask.MatchString), builds
	}
	if at < 0 {
		return bare{}
	}
	if program == "mise" || !isRunner && (names[at] != "test" || slices.Contains(args, "run") && program == "bun") {
		b.words = append(b.words, "run")
	}
	b.words = append(b.words, names[at])
	return b
}

// kept returns those of args that are one of the switches, or one of the options
// with a plain value.
func kept(args, switches []string, options ...string) (words []string) {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if slices.Contains(switches, arg) {
			words = append(words, arg)
		} else if slices.Contains(options, name) && isInside(value) {
			words = append(words, name, value)
		}
	}
	return words
}

func cut(args []string, separator string) (before, after []string, found bool) {
	if at := slices.Index(args, separator); at >= 0 {
		return args[:at], args[at+1:], true
	}
	return args, nil, false
}
