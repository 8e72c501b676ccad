// Package pathglob matches a suite's path patterns.
package pathglob

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Covers reports whether a pattern matches a file, or a folder above it. Both
// start at the repository's root, and ** crosses folders.
func Covers(patterns []string, file string) bool {
	for _, pattern := range patterns {
		pattern = strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
		for at := file; at != "."; at = path.Dir(at) {
			if doublestar.MatchUnvalidated(pattern, at) {
				return true
			}
		}
	}
	return false
}

// Validate reports a pattern that could never match a path.
func Validate(pattern string) error {
	switch {
	case !doublestar.ValidatePattern(pattern):
		return fmt.Errorf("the pattern %s is malformed; close its brackets", pattern)
	case strings.HasPrefix(pattern, "/"), strings.HasPrefix(pattern, "./"), strings.HasPrefix(pattern, "../"):
		return fmt.Errorf("the pattern %s matches nothing; write it from the repository's root, with no leading / or ./", pattern)
	case strings.HasSuffix(pattern, "/"):
		return fmt.Errorf("the pattern %s matches no file; write %[1]s**", pattern)
	}
	return nil
}

var escapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// Literal returns the pattern that matches just this path.
func Literal(path string) string { return escapes.Replace(path) }
