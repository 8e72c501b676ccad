package patch

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// ErrNotPatch marks text that is neither blank nor a well-formed patch.
var ErrNotPatch = errors.New(`not a git patch (write one with "git diff --binary")`)

// BinaryMark stands ahead of the data in a binary file's entry.
const BinaryMark = "\nGIT binary patch\n"

// Paths returns the sorted paths that diff changes, with both names of a rename.
func Paths(diff []byte) ([]string, error) {
	entries, err := Entries(diff)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, e := range entries {
		if !e.IsNew && !e.IsCopy {
			paths = append(paths, e.OldName)
		}
		if !e.IsDelete {
			paths = append(paths, e.NewName)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// Entries returns the checked entries of diff, for a reader that lacks the
// files to apply it to.
func Entries(diff []byte) ([]*gitdiff.File, error) {
	if len(bytes.TrimSpace(diff)) == 0 {
		return nil, nil
	}
	entries, _, err := gitdiff.Parse(bytes.NewBuffer(diff))
	if err != nil {
		return nil, fmt.Errorf("%w: %s", ErrNotPatch, strings.TrimPrefix(err.Error(), "gitdiff: "))
	}
	if len(entries) == 0 {
		return nil, ErrNotPatch
	}
	plain := !bytes.HasPrefix(diff, []byte("diff --git ")) && !bytes.Contains(diff, []byte("\ndiff --git "))
	for _, e := range entries {
		if plain {
			e.OldName, e.NewName = dropPrefix(e.OldName), dropPrefix(e.NewName)
		}
		if err := checkEntry(e); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// dropPrefix removes the "a/" or "b/" that go-gitdiff leaves on the names in a
// plain unified diff.
func dropPrefix(name string) string {
	if prefix, rest, found := strings.Cut(name, "/"); found && prefix != "" && prefix != ".." {
		return rest
	}
	return name
}

func checkEntry(e *gitdiff.File) error {
	if e.IsNew && e.IsDelete {
		return fmt.Errorf("%w: %q is both new and deleted", ErrNotPatch, e.NewName)
	}
	if err := CheckPath(e.OldName); err != nil && !e.IsNew {
		return err
	}
	if err := CheckPath(e.NewName); err != nil && !e.IsDelete {
		return err
	}
	if !slices.Contains([]Mode{0, Regular, Executable, Symlink, Submodule}, Mode(e.NewMode)) {
		return fmt.Errorf("%w: %q has the unknown mode %o", ErrNotPatch, e.NewName, uint32(e.NewMode))
	}
	headerSuffices := e.IsNew || e.IsDelete || e.IsRename || e.IsCopy || e.NewMode != 0
	if !headerSuffices && !e.IsBinary && len(e.TextFragments) == 0 {
		return fmt.Errorf("%w: %q has a header but no hunk", ErrNotPatch, e.NewName)
	}
	return nil
}

// Split cuts a git patch into the text of each file's entry, without parsing those.
func Split(diff []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(diff) > 0 {
			end := bytes.Index(diff, []byte("\ndiff --git ")) + 1
			if end == 0 {
				end = len(diff)
			}
			if !yield(diff[:end]) {
				return
			}
			diff = diff[end:]
		}
	}
}
