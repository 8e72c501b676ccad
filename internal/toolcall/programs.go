package toolcall

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures/session"
)

// unwrapped drops the programs that only start another, such as "timeout 60".
func unwrapped(argv []string) []string {
	for len(argv) > 1 {
		switch argv[0] {
		case "env", "time", "timeout", "nice", "nohup", "sudo", "command", "exec", "npx", "bunx", "xargs":
			argv = argv[1:]
		case "uv", "poetry", "pipenv", "bundle", "pnpm", "mise":
			if argv[1] != "run" && argv[1] != "exec" || argv[1] == "run" && (argv[0] == "pnpm" || argv[0] == "mise") {
				return argv
			}
			argv = argv[2:]
		default:
			return argv
		}
		for len(argv) > 1 && (isFlag(argv[0]) || isNumber(argv[0]) || strings.Contains(argv[0], "=")) {
			argv = argv[1:]
		}
	}
	return argv
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }
func isNumber(arg string) bool {
	return strings.Trim(strings.TrimRight(arg, "sm"), "+0123456789") == ""
}

// operands returns the arguments that are neither flags nor their numbers.
func operands(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return isFlag(arg) || isNumber(arg) })
}

// ofProgram returns what one simple command does.
func ofProgram(name string, args []string) []Act {
	named := operands(args)
	switch name {
	case "echo", "printf", "true", "pwd", "export", "set", "sleep", "mkdir", "test", "[":
		return nil
	case "cat", "head", "tail", "nl", "less", "more", "bat", "wc":
		return onFiles(session.ActionRead, named)
	case "rm", "mv", "touch", "tee":
		return onFiles(session.ActionEdit, named)
	case "cp":
		return onFiles(session.ActionEdit, named[max(0, len(named)-1):])
	case "sed", "perl":
		inPlace := slices.ContainsFunc(args, inPlaceFlag.MatchString)
		if files := sedFiles(args); inPlace {
			return onFiles(session.ActionEdit, files)
		} else if name == "sed" {
			return onFiles(session.ActionRead, files)
		}
	case "grep", "egrep", "rg", "ag", "ack", "fd":
		return []Act{search(named)}
	case "ls", "find", "tree":
		return []Act{{Kind: session.ActionSearch, Target: strings.Join(append([]string{name}, args...), " ")}}
	case "git":
		if len(named) > 0 && (named[0] == "grep" || named[0] == "ls-files") {
			return []Act{search(named[1:])}
		}
		if len(named) > 0 && (named[0] == "rm" || named[0] == "mv") {
			return onFiles(session.ActionEdit, named[1:])
		}
	}
	run := Act{Kind: session.ActionRun, Target: strings.Join(append([]string{name}, args...), " "), gist: name}
	if run.Tests = runsTests(name, named); run.Tests {
		run.gist = "tests"
	} else if len(named) > 0 && !strings.ContainsAny(named[0], "./ ") {
		run.gist += " " + named[0]
	}
	return []Act{run}
}

var inPlaceFlag = regexp.MustCompile(`^(-[0-9Enpr]*i|--in-place)`)

// sedFiles returns the operands that are not scripts.
func sedFiles(args []string) []string {
	var files []string
	scripted := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case isFlag(arg) && !strings.HasPrefix(arg, "--") && strings.HasSuffix(arg, "e"):
			scripted = true
			i++
		case isFlag(arg) || arg == "":
		case !scripted:
			scripted = true
		default:
			files = append(files, arg)
		}
	}
	return files
}

func onFiles(kind session.Action, files []string) []Act {
	acts := make([]Act, len(files))
	for i, file := range files {
		acts[i] = Act{Kind: kind, Target: file}
	}
	return acts
}

func search(named []string) Act {
	if len(named) == 0 {
		return Act{Kind: session.ActionSearch}
	}
	return Act{Kind: session.ActionSearch, Target: named[0], gist: named[0]}
}

func runsTests(name string, named []string) bool {
	switch name {
	case "pytest", "jest", "vitest", "mocha", "rspec", "phpunit", "gotestsum", "tox", "ctest", "bats":
		return true
	case "go", "cargo", "npm", "pnpm", "yarn", "bun", "deno", "make", "just", "task", "mise", "mvn", "gradle", "gradlew",
		"dotnet", "swift", "mix", "rake", "bazel", "python", "python3", "sh", "bash", "playwright":
		if len(named) > 1 && (named[0] == "run" || named[0] == "tool") {
			named = named[1:]
		}
		return len(named) > 0 && namesTests(named[0])
	}
	return namesTests(name)
}

var testWord = regexp.MustCompile(`(^|[:_-])(tests?|pytest|unittest|nextest|gotestsum|vitest|jest)($|[:_.-])`)

func namesTests(word string) bool { return testWord.MatchString(path.Base(word)) }
