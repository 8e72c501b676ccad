package patch

import "github.com/bluekeyes/go-gitdiff/gitdiff"

// Entries returns the checked entries of diff, for a reader that lacks the
// files to apply it to.
func Entries(diff []byte) ([]*gitdiff.File, error) { return parse(diff) }
