package check

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// harnessFiles can change how tests are run, and a right answer may have to change them too.
var harnessFiles = []string{
	"**/{package.json,.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml,deno.json,.babelrc,.swcrc,.nycrc*,tsconfig*.json,.mocharc.*}",
	"**/{vite,vitest,jest,babel}.{config,setup,workspace}.*",
	"**/{Makefile,makefile,GNUmakefile,*.mk,justfile,Justfile,Taskfile.yml,Taskfile.yaml,mise.toml,.mise.toml,CMakeLists.txt,Rakefile}",
	"**/{pyproject.toml,setup.cfg,tox.ini,pytest.ini,.pytest.ini,pytest.toml,noxfile.py,conftest.py,sitecustomize.py,usercustomize.py,*.pth}",
	"**/{pytest,unittest}.py", "**/{pytest,unittest}/{__init__,__main__}.py",
	"**/{pom.xml,mvnw,gradlew,build.gradle,build.gradle.kts,settings.gradle,settings.gradle.kts,gradle.properties}", "**/.mvn/**",
	"**/Cargo.toml", "**/.cargo/{config,config.toml}",
}

// IsHarness reports whether a slash-separated path is of a file that can say how tests are run.
func IsHarness(file string) bool {
	isScript := slices.Contains([]string{"", ".sh", ".bash"}, path.Ext(file)) || strings.HasPrefix(file, "scripts/")
	return matchesAny(harnessFiles, file) || isScript && checkScript.MatchString(file)
}

// InTestFolderOnly reports whether a file counts as a test only for the folder that it is in.
func InTestFolderOnly(file string) bool {
	return IsTestFile(file) && !matchesAny(usualTestFiles[1:], file) && !IsHarness(file)
}

var machineTrouble = regexp.MustCompile(`(?im)address (already )?in use|EADDRINUSE|port \d+ is (already )?in use|` +
	`out of memory|cannot allocate memory|ENOMEM|signal: killed|SIGKILL|\bKilled\s*(\S+ .*)?$|resource temporarily unavailable|too many open files|` +
	`(test|operation|request) timed out|timed out (after|in) |timeout of \d|exceeded timeout|deadline exceeded`)

// MayBeMachine reports whether a failure may come from the machine, and not from the
// code: the check ran out of time, was killed, or found a port or its memory taken.
func (r Result) MayBeMachine() bool {
	killed := func(s Step) bool { return s.ExitCode == 128+9 || s.ExitCode == 128+15 }
	return r.TimedOut || killed(Step{ExitCode: r.ExitCode}) || slices.ContainsFunc(r.FailedSteps, killed) || machineTrouble.MatchString(r.Output)
}

// Regresses reports whether r fails in something that passed in an earlier result.
func (r Result) Regresses(earlier Result, ignore []string) bool {
	if r.Tests == nil {
		return earlier.Passed(ignore)
	}
	return slices.ContainsFunc(having(r.gating(ignore), Fail), func(key string) bool { return earlier.Tests[key] == Pass })
}

// Unsteady returns the tests that pass in one of these runs and fail in another, as
// ignore_tests names them.
func Unsteady(runs ...Result) []string {
	// With all the others as passing, the names cover none of those.
	mixed := Result{Tests: map[string]Status{}}
	for _, run := range runs {
		for key := range run.Tests {
			mixed.Tests[key] = Pass
		}
	}
	for _, run := range runs {
		for _, key := range failingLeaves(run.Tests) {
			if slices.ContainsFunc(runs, func(other Result) bool { return other.Tests[key] == Pass }) {
				mixed.Tests[key] = Fail
			}
		}
	}
	return mixed.Failing()
}
