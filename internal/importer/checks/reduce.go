package checks

import (
	"path"
	"regexp"
	"slices"

	"replaybench/internal/toolcall/shell"
)

// A bare command is a build or a test, less all that picks single tests, shapes
// output or could do anything else. Only words from an allowlist get into one.
type bare struct {
	// family groups the commands that can stand in for each other.
	family string
	rank   rank
	dir    string
	words  []string
	// targets are the packages or files to test. None means all.
	targets []string
	// environments are the folders whose .venv goes on PATH, ahead of the root's.
	environments []string
}

// rank orders the commands of a family, best first. A test runner has rank zero.
type rank int

const (
	// wrapped tests run through a task runner, which may be missing or do more.
	wrapped rank = iota + 1
	builds
)

var (
	plainWord  = regexp.MustCompile(`^[\w@.][\w@./:,+=-]*$`)
	testTask   = regexp.MustCompile(`^(?:tests?|check|unit|unit-?tests?|tests?[:_-](?:unit|all|ci|short|fast))$`)
	buildTask  = regexp.MustCompile(`^(?:build|all|compile|typecheck|type-check)$`)
	testScript = regexp.MustCompile(`^(?:[\w-]+/)*(?:tests?|run[_-]tests|[\w-]+[_.-]test|test[_-][\w-]+)\.sh$`)
)

// reduce returns the bare form of a build or test command.
func reduce(c shell.Command) (b bare, ok bool) {
	c.Args = unfiltered(c)
	tool := c.Tool()
	if len(c.Args) == 0 || !isInside(tool.Dir) {
		return b, false
	}
	program, args := tool.Program(), tool.Texts()[min(1, len(tool.Args)):]
	verb := ""
	if len(args) > 0 {
		verb = args[0]
	}
	switch {
	case program == "gotestsum":
		if _, args = cut(args, "--"); len(args) == 0 {
			args = []string{"./..."}
		}
		b = goCommand("test", args)
	case program == "go" && slices.Contains([]string{"test", "build", "vet"}, verb):
		b = goCommand(verb, args[1:])
	case program == "pytest":
		b = bare{family: "python", words: []string{"python3", "-m", "pytest"}, targets: testPaths(args)}
	case program == "unittest":
		b = bare{family: "python", rank: wrapped, words: slices.Concat([]string{"python3", "-m", "unittest", "discover"}, kept(args, nil, "-s", "-t"))}
	case program == "cargo":
		b = cargoCommand(args)
	case program == "mvn", program == "mvnw":
		b = mavenCommand(program, args)
	case program == "gradle", program == "gradlew":
		b = gradleCommand(program, args)
	case program == "bun" && verb == "test":
		b = bare{family: "node", words: []string{"bun", "test"}, targets: bunPaths(args[1:])}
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
	b.dir = tool.Dir
	return b, len(b.words) > 0
}

// unfiltered returns a command's arguments without rtk, which only shortens the
// output that an agent reads.
func unfiltered(c shell.Command) []shell.Word {
	if c.Program() != "rtk" {
		return c.Args
	}
	if len(c.Args) > 1 && slices.Contains([]string{"test", "err", "proxy"}, c.Args[1].Text) {
		return c.Args[2:]
	}
	return c.Args[1:]
}
