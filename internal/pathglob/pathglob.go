// Package pathglob matches a suite's path patterns.
package pathglob

import (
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
