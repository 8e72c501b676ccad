package setup

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// commands writes the setup of one project, given the evidence that it was merged from.
//
// None insists on a lock file. Each follows the one that a commit has, and also works
// at a commit that has none, or one that lags behind its manifest.
func (t *tree) commands(p install, evidence []install) []string {
	var command string
	switch p.family {
	case golang:
		command = "go mod download"
	case rust:
		command = "cargo fetch"
	case node:
		// These two would otherwise rewrite the lock file.
		if command = p.manager + " install"; p.manager == "npm" || p.manager == "bun" {
			command += " --no-save"
		}
		command = words(command, p.options...)
	case python:
		return t.pythonCommands(p)
	case maven, gradle:
		return t.javaCommands(p, evidence)
	}
	needs := t.manifest(p.family, p.dir)
	if needs == "go.work" && t.has(p.dir, "go.mod") {
		needs = "go.mod"
	}
	return []string{ifPresent(p.dir, needs, command)}
}

// javaCommands run the tests, since Maven and Gradle fetch a part of what tests need,
// such as Surefire's provider, only then. If that fails for the code's own reasons,
// the second half still passes; if the tool or the network is at fault, it fails too.
func (t *tree) javaCommands(p install, evidence []install) (commands []string) {
	// Checks call the tool as their sessions did, and a wrapper brings other plug-in
	// versions than the installed tool.
	var programs []string
	for _, in := range evidence {
		if in.weight == bySession {
			programs = union(programs, []string{in.manager})
		}
	}
	if programs == nil {
		programs = []string{p.manager}
	}
	goal := cmp.Or(words("", p.options...), "test")
	for _, program := range programs {
		command := program + " -B -q " + goal + " -Dmaven.test.failure.ignore=true || " + program + " -B -q dependency:go-offline"
		if p.family == gradle {
			command = program + " --no-daemon --continue " + goal + " || " + program + " --no-daemon classes"
		}
		needs, isWrapper := strings.CutPrefix(program, "./")
		if !isWrapper {
			needs = t.manifest(p.family, p.dir)
		}
		commands = append(commands, ifPresent(p.dir, needs, command))
	}
	return commands
}

// ifPresent returns a command that runs in dir, at those commits that have this path in it.
func ifPresent(dir, name, command string) string {
	if dir != "." {
		command = "cd " + quote("./"+dir) + "; " + command
	}
	return "if [ -e " + quote(path.Join(dir, name)) + " ]; then " + command + "; fi"
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangPOSIX) // It refuses only unprintable text, which no tree or option holds.
	return quoted
}

// words joins a command and its options.
func words(command string, options ...string) string {
	return strings.TrimSpace(strings.Join(slices.Concat([]string{command}, options), " "))
}
