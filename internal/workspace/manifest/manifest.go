// Package manifest tells whether a change to a file changes a project's dependencies.
package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// wholeFiles say nothing but what to install.
var wholeFiles = regexp.MustCompile(`^(go\.(mod|sum|work)|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|bun\.lockb|Gemfile|Pipfile|` +
	`(yarn|bun|uv|poetry|pdm|Pipfile|Cargo|Gemfile|composer)\.lock|gradle\.lockfile|libs\.versions\.toml|(.*[-_])?(requirements|constraints).*\.(txt|in))$`)

// keys lists the parts of a manifest that bear on what is installed.
var keys = map[string][]string{
	"package.json": {"dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "overrides", "resolutions", "workspaces", "pnpm"},
	"pyproject.toml": {
		"project.dependencies", "project.optional-dependencies", "dependency-groups", "build-system", "tool.uv",
		"tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group",
	},
	"Cargo.toml":    {"dependencies", "dev-dependencies", "build-dependencies", "target", "workspace.dependencies", "workspace.members", "patch"},
	"composer.json": {"require", "require-dev"},
}

// passages finds those parts in a manifest that is a program, or XML.
var passages = map[string]*regexp.Regexp{
	"pom.xml":          regexp.MustCompile(`(?s)<(dependency|parent|properties)>.*?</(dependency|parent|properties)>`),
	"build.gradle":     gradleDependency,
	"build.gradle.kts": gradleDependency,
	"setup.py":         regexp.MustCompile(`(?s)(install_requires|tests_require)\s*=\s*\[.*?\]|extras_require\s*=\s*\{.*?\}`),
	"setup.cfg":        regexp.MustCompile(`(?m)^(install_requires\s*=|\[options\.extras_require\]).*(\n[^\[\n].*)*`),
}

var gradleDependency = regexp.MustCompile(`(?m)^\s*(\w*([iI]mplementation|Only|Processor)|api|classpath|id)\b.*`)

// Is reports whether a slash-separated path is of a manifest or a lock file.
func Is(name string) bool {
	base := path.Base(name)
	return wholeFiles.MatchString(base) || keys[base] != nil || passages[base] != nil || path.Base(path.Dir(name)) == "requirements" && path.Ext(name) == ".txt"
}

// A Difference is how two contents of a manifest or a lock file differ.
type Difference int

// The differences.
const (
	// None is one of layout or comments at most.
	None Difference = iota
	// Settings is one in anything but the dependencies, such as a script.
	Settings
	Dependencies
)

// Compare returns the gravest difference. An absent file has no content.
func Compare(name string, a, b []byte) Difference {
	dependenciesA, allA := read(path.Base(name), a)
	dependenciesB, allB := read(path.Base(name), b)
	switch {
	case dependenciesA != dependenciesB:
		return Dependencies
	case allA != allB:
		return Settings
	default:
		return None
	}
}

// read returns what a file says of dependencies, and all that it says, each in one spelling.
func read(base string, content []byte) (dependencies, all string) {
	if passage := passages[base]; passage != nil {
		return significant(bytes.Join(passage.FindAll(content, -1), []byte("\n"))), significant(content)
	}
	var settings map[string]any
	decode := json.Unmarshal
	if path.Ext(base) == ".toml" {
		decode = toml.Unmarshal
	}
	if keys[base] == nil || len(content) > 0 && decode(content, &settings) != nil {
		return significant(content), ""
	}
	var found []string
	for _, key := range keys[base] {
		var value any = settings
		for step := range strings.SplitSeq(key, ".") {
			table, _ := value.(map[string]any)
			value = table[step]
		}
		// Maps are printed in the order of their keys.
		if text := fmt.Sprint(value); !slices.Contains([]string{"<nil>", "map[]", "[]"}, text) {
			found = append(found, key+text)
		}
	}
	return strings.Join(found, "\n"), fmt.Sprint(settings)
}

// significant returns a text without its spacing and its lines of comment.
func significant(content []byte) string {
	var words []string
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return strings.Join(words, " ")
}
