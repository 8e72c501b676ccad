package scaffold

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/importer/setup"
	"replaybench/suites"
)

var engineByName = map[string]*regexp.Regexp{
	suites.Anthropic: regexp.MustCompile(`^claude-[\w.-]+$`),
	suites.OpenAI:    regexp.MustCompile(`^(gpt-|o\d|codex-)[\w.-]*$`),
}

// Fixtures returns the fixtures in a folder.
func Fixtures(dir string) (cases []*fixtures.Fixture) {
	folders, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, folder := range folders {
		// What does not load is for "replaybench validate" to explain.
		if f, err := fixtures.Load(folder); err == nil {
			cases = append(cases, f)
		}
	}
	return cases
}

// RecordedModel returns the model that made most of the fixtures, or "". It has an
// engine in front if its name tells the provider.
func RecordedModel(cases []*fixtures.Fixture) string {
	counts := map[string]int{}
	for _, f := range cases {
		if f.Source.Model != "" {
			counts[f.Source.Model]++
		}
	}
	if len(counts) == 0 {
		return ""
	}
	model := slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int { return cmp.Or(counts[a]-counts[b], cmp.Compare(a, b)) })
	for engine, pattern := range engineByName {
		// Claude Code notes a long context in brackets.
		if bare, _, _ := strings.Cut(model, "["); pattern.MatchString(bare) {
			return engine + "/" + bare
		}
	}
	return model
}

// Suite returns a first suite, for the model that RecordedModel gave.
func Suite(model string, commands []setup.Command) []byte {
	var s strings.Builder
	s.WriteString("schema: replaybench/suite/v1\nfixtures: [../fixtures/*]\n\n")
	s.WriteString("# Cases to leave out, by name or pattern. \"replaybench list\" shows them all.\n# exclude: [NAME, docs-*]\n\n")
	s.WriteString("# The model in use today. To try another, change this line in a pull request.\n")
	switch engine, _, _ := strings.Cut(model, "/"); {
	case engineByName[engine] != nil:
		fmt.Fprintf(&s, "# The engines claude-code/ and codex/ replay it in those agents instead.\nmodels: [%q]\n", model)
	case model != "":
		fmt.Fprintf(&s, "# The recordings used %q; put its engine in front.\n# models: [ENGINE/MODEL]\n", model)
	default:
		s.WriteString("# Until one is named, a run only redoes the recordings.\n# models: [anthropic/MODEL]\n")
	}
	s.WriteString("\n# The model that grades trials on what the user asked for. The default is the baseline;\n# a strong one from a third family is fairer.\n# judge: ENGINE/MODEL\n")
	s.WriteString("\n# These run with network, before any agent. Each starts in the repository's root,\n# at the commit of each case, which may lack a folder that is there today.\nsetup:")
	if len(commands) == 0 {
		s.WriteString(" []")
	}
	for i, command := range commands {
		if i == 0 || command.From != commands[i-1].From {
			fmt.Fprintf(&s, "\n  # From %s.", command.From)
		}
		fmt.Fprintf(&s, "\n  - %q", command.Run)
	}
	s.WriteString("\n\n# US dollars per million tokens, from your provider's list. Reports and --budget need them.\n")
	fmt.Fprintf(&s, "# prices:\n#   %q: {input: 3, output: 15, cache_read: 0.3}\n", cmp.Or(model, "MODEL"))
	return []byte(s.String())
}
