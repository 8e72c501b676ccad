package workspace

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/git/patch"
	"replaybench/internal/toolcall/shell"
	"replaybench/internal/workspace/manifest"
)

// A staleness says which of an installation's commands would do something else on other files, and why.
type staleness struct {
	commands []int
	// dependencies is set for a change in what is to be installed, and sources for one in a
	// file that is no manifest. With neither, only a manifest's other settings differ.
	dependencies, sources bool
}

var (
	installs = regexp.MustCompile(`\b(install|ci|sync|download|fetch|mvnw?|gradlew?)\b`)
	// warmsOnly matches the commands that read sources only to fill a cache, which the
	// tool brings up to date whenever it tests.
	warmsOnly = regexp.MustCompile(`^(cd |\[ |test |true$|go (mod|test|vet) |go build \./\.\.\.$|cargo (fetch|check|test)\b|(mvn|gradle)w? (.* )?(test\w*|test-compile|dependenc\S+)( |$))`)
)

// staleFor holds changes against what each command of a setup read.
func staleFor(changes []patch.Change, commands []string, inputs []map[string]bool) (stale staleness) {
	for i, command := range commands {
		affected := false
		for _, c := range changes {
			switch {
			case !manifest.Is(c.Path):
				if !onlyWarms(command) && wouldRead(command, inputs[i], c) {
					affected, stale.sources = true, true
				}
			case c.Old == nil:
				affected = affected || installs.MatchString(command) || wouldRead(command, inputs[i], c)
			// An installer that was seen to read nothing ran where reading is not noted.
			case wouldRead(command, inputs[i], c), len(inputs[i]) == 0 && installs.MatchString(command):
				difference := manifest.Compare(c.Path, c.Old.Data, contentOf(c.New))
				affected = affected || difference == manifest.Dependencies || difference == manifest.Settings && !onlyWarms(command)
				stale.dependencies = stale.dependencies || difference == manifest.Dependencies
			}
		}
		if affected {
			stale.commands = append(stale.commands, i)
		}
	}
	return stale
}

func onlyWarms(command string) bool {
	parsed := shell.Parse(command, ".")
	return len(parsed) > 0 && !slices.ContainsFunc(parsed, func(c shell.Command) bool {
		return len(c.Args) > 0 && !warmsOnly.MatchString(strings.Join(append([]string{c.Program()}, c.Texts()[1:]...), " "))
	})
}

// wouldRead reports whether a command read a changed file or names it. A new file counts
// if the command read others of its type in its folder, or in one above it but the top.
func wouldRead(command string, read map[string]bool, c patch.Change) bool {
	named := slices.Contains(strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"=", r) }), c.Path)
	if named || read[c.Path] || c.Old != nil {
		return named || read[c.Path]
	}
	for other := range read {
		dir := path.Dir(other)
		if path.Ext(other) == path.Ext(c.Path) && !manifest.Is(other) && (dir == path.Dir(c.Path) || strings.HasPrefix(c.Path, dir+"/")) {
			return true
		}
	}
	return false
}

func contentOf(f *patch.File) []byte {
	if f == nil {
		return nil
	}
	return f.Data
}
