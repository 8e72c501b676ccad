package check

import (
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

// Restores returns a test for the slash-separated paths that are made equal to
// the recording's before a check. Nil patterns mean the usual test files and
// test configuration; an empty list means none.
func Restores(patterns []string) func(path string) bool {
	if patterns == nil {
		patterns = usualTestFiles
	}
	return func(path string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			// "dir/**" also matches dir itself, which as a file is not meant.
			if dir, ok := strings.CutSuffix(pattern, "/**"); ok {
				pattern = dir + "/**/*"
			}
			match, _ := doublestar.Match(pattern, path)
			return match
		})
	}
}
