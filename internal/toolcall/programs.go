package toolcall

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/toolcall/shell"
)

// ofCommand returns what a shell script does, or nothing if that is unclear.
func ofCommand(script, dir string) (acts []Act) {
	// A Windows path is clean once it has slashes, and can be joined like a relative one.
	for _, c := range shell.Parse(script, Clean(dir)) {
		c = c.Launched()
		if len(c.Args) == 0 {
			continue
		}
		done := ofProgram(c.Program(), c.Args[1:])
		// What other programs print is saved output, and no edit.
		if c.Output != nil && slices.Contains([]string{"echo", "printf", "cat", "sed", "awk"}, c.Program()) && !strings.HasPrefix(c.Output.Source, "/dev/") {
			done = append(done, Act{Kind: session.ActionEdit, Target: c.Output.Source})
		}
		for _, act := range done {
			if act.onFile() {
				act.Target = locate(c.Dir, act.Target)
			} else if c.Piped && !act.Tests {
				continue // a filter of what came before
			}
			acts = append(acts, act)
		}
	}
	return acts
}

// sources returns words as they were typed, less those that cannot be told.
func sources(words []shell.Word) (args []string) {
	for _, word := range words {
		if word.Source != "" || word.Exact {
			args = append(args, word.Source)
		}
	}
	return args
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
func ofProgram(name string, words []shell.Word) []Act {
	args := sources(words)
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
		if _, files := shell.ScriptsAndFiles(words); slices.ContainsFunc(args, shell.InPlace.MatchString) {
			return onFiles(session.ActionEdit, sources(files))
		} else if name == "sed" {
			return onFiles(session.ActionRead, sources(files))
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
