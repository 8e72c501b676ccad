package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"replaybench/internal/toolcall/shell"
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

// Restores returns a test for the paths that are made equal to the recording's
// before a check runs: those given, or for nil the usual test files and any
// checking script that its command runs.
func Restores(command string, given []string) func(file string) bool {
	patterns := given
	if given == nil {
		patterns = slices.Concat(usualTestFiles, checkScripts(command))
	}
	return func(file string) bool { return matchesAny(patterns, file) }
}

func checkScripts(command string) (scripts []string) {
	for _, c := range shell.Parse(command, ".") {
		words := slices.DeleteFunc(c.Launched().Texts(), func(word string) bool { return strings.HasPrefix(word, "-") })
		if len(words) > 1 && slices.Contains([]string{"sh", "bash", "python", "python3", "node", "ruby"}, words[0]) {
			words = words[1:]
		}
		if len(words) > 0 && strings.ContainsAny(words[0], "./") {
			if script := shell.Resolve(c.Dir, words[0]); checkScript.MatchString(script) {
				scripts = append(scripts, script)
			}
		}
	}
	return scripts
}

// IsTestFile reports whether a slash-separated path is one of the usual test files,
// or configures tests.
func IsTestFile(file string) bool { return matchesAny(usualTestFiles, file) }

func matchesAny(patterns []string, file string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// "dir/**" also matches dir itself, which as a file is not meant.
		if strings.HasSuffix(pattern, "/**") {
			pattern += "/*"
		}
		return doublestar.MatchUnvalidated(pattern, file)
	})
}
