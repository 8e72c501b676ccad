package history

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"
)

// StoresLF reports whether git turns a new file's CRLF into LF when it is committed:
// by the tree's attributes, or else by core.autocrlf.
func (t *Tree) StoresLF(name string) bool {
	parts := strings.Split(name, "/")
	for depth := range slices.Backward(parts) {
		file := t.File(path.Join(path.Join(parts[:depth]...), ".gitattributes"))
		if file == nil {
			continue
		}
		// The last line that speaks of line ends decides. Git passes over a malformed one.
		for _, line := range slices.Backward(bytes.Split(file.Data, []byte("\n"))) {
			rule, err := gitattributes.ParseAttributesLine(string(line), parts[:depth], depth == 0)
			if err != nil || rule.Pattern == nil || !rule.Pattern.Match(parts) {
				continue
			}
			for _, a := range rule.Attributes {
				if a.Name() == "binary" || a.Name() == "text" || a.Name() == "eol" {
					return a.Name() != "binary" && !a.IsUnset()
				}
			}
		}
	}
	return t.history.autoCRLF()
}
