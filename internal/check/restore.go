package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// usualTestFiles leaves out manifests such as package.json and pyproject.toml:
// they can configure tests, but a right answer may have to change them.
var usualTestFiles = []string{
	"**/{test,tests,testdata,__tests__,__snapshots__,__mocks__}/**",
	"**/*_test.{go,py,rb,rs,sh,ts}",
	"**/*.{test,spec}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}",
	"**/{jest,vitest,playwright}.{config,setup,workspace}.*", "**/.mocharc.*", "**/karma.conf.*", "**/test.{js,mjs,cjs}",
	"**/{test_*,tests,conftest}.py", "**/{pytest.ini,.pytest.ini,pytest.toml,tox.ini}",
	"**/tests.rs", "**/.config/nextest.toml",
	"**/*{Test,Tests}.{java,kt}", "**/{junit-platform.properties,testng.xml}",
	"**/spec/**/*.rb", "**/*_spec.rb", "**/.rspec",
	"**/{test,tests,test[_-]*,*[.-]test,run[_-]tests}.sh", "**/*.bats",
}

// checkScript matches a script whose name says that it checks, rather than that
// it is the program under test.
var checkScript = regexp.MustCompile(`(?i)^([\w.-]+/)*([\w.-]*[._-])?(checks?|tests?|verify|validate|lint|ci)([._-][\w.-]*)?$`)

// RestoreFor returns the patterns that a check restores: those given, or else the
// usual test files and any checking script that its command runs.
func RestoreFor(command string, given []string) []string {
	if given != nil {
		return given
	}
	patterns := slices.Clone(usualTestFiles)
	starts := true
	for word := range strings.FieldsSeq(strings.NewReplacer(";", " ; ", "\n", " ; ").Replace(command)) {
		if script := strings.TrimPrefix(word, "./"); starts && strings.ContainsAny(word, "./") && checkScript.MatchString(script) {
			patterns = append(patterns, script)
		}
		starts = slices.Contains([]string{";", "&&", "||", "|", "sh", "bash", "python", "python3", "node", "ruby"}, word) || starts && word[0] == '-'
	}
	return patterns
}

// Restores returns a test for the slash-separated paths that are made equal to
// the recording's before a check. Nil patterns mean the usual test files and
// test configuration; an empty list means none.
func Restores(patterns []string) func(path string) bool {
	if patterns == nil {
		patterns = usualTestFiles
	}
	return func(file string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, file) })
	}
}

// matches runs on every file of a tree, so it spares ** its search where it can.
func matches(pattern, file string) bool {
	name, anywhere := strings.CutPrefix(pattern, "**/")
	name, below := strings.CutSuffix(name, "/**")
	switch oneName := anywhere && !strings.Contains(name, "/"); {
	case oneName && below:
		return slices.ContainsFunc(strings.Split(file, "/")[:strings.Count(file, "/")], func(dir string) bool { return doublestar.MatchUnvalidated(name, dir) })
	case oneName:
		return doublestar.MatchUnvalidated(name, path.Base(file))
	case below:
		// "dir/**" also matches dir itself, which as a file is not meant.
		pattern += "/*"
	}
	return doublestar.MatchUnvalidated(pattern, file)
}
