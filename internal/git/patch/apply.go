package patch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// ErrConflict marks a patch that was made for other files.
var ErrConflict = errors.New("the patch does not apply")

// Apply returns what diff changes, in path order, and writes nothing. A rename
// comes back as a deletion and an addition. read gives a file as it stands, or
// nil if the path is absent or a folder. Hunks must fit at the lines they name.
func Apply(diff []byte, read func(path string) (*File, error)) ([]Change, error) {
	return ApplyMasked(diff, read, nil)
}

// ApplyMasked is Apply for a patch whose secrets were masked. An old line that
// masked reports fits any line, and a binary file that lost its content gets a note
// in its place.
func ApplyMasked(diff []byte, read func(path string) (*File, error), masked func(line string) bool) ([]Change, error) {
	entries, err := Entries(diff)
	if err != nil {
		return nil, err
	}
	a := applier{read: read, masked: masked, changes: map[string]*Change{}}
	// Renames take effect at once, so that two files can swap names.
	for _, e := range entries {
		if e.IsRename {
			source, err := a.change(e.OldName)
			if err != nil {
				return nil, err
			}
			source.New = nil
		}
	}
	for _, e := range entries {
		if err := a.apply(e); err != nil {
			return nil, err
		}
	}

	var changes []Change
	for _, name := range slices.Sorted(maps.Keys(a.changes)) {
		c := a.changes[name]
		if c.Old == nil && c.New != nil {
			if err := a.checkFolders(name); err != nil {
				return nil, err
			}
		}
		if !c.Old.Equal(c.New) {
			changes = append(changes, *c)
		}
	}
	return changes, nil
}

type applier struct {
	read    func(string) (*File, error)
	masked  func(string) bool
	changes map[string]*Change
}

func conflict(name, reason string) error {
	return fmt.Errorf("%w: %q %s", ErrConflict, name, reason)
}

// change returns the state of a path after the entries applied so far.
func (a *applier) change(name string) (*Change, error) {
	if a.changes[name] == nil {
		f, err := a.read(name)
		if err != nil {
			return nil, err
		}
		a.changes[name] = &Change{Path: name, Old: f, New: f}
	}
	return a.changes[name], nil
}

func (a *applier) apply(e *gitdiff.File) error {
	var before *File
	if !e.IsNew {
		source, err := a.change(e.OldName)
		if err != nil {
			return err
		}
		if before = source.New; e.IsRename || e.IsCopy {
			before = source.Old
		}
		if before == nil {
			return conflict(e.OldName, "does not exist")
		}
		if e.OldMode != 0 && Mode(e.OldMode).kind() != before.mode().kind() {
			return conflict(e.OldName, "is another kind of file")
		}
	}
	target, err := a.change(cmp.Or(e.NewName, e.OldName))
	if err != nil {
		return err
	}
	if target.New != nil && (e.IsNew || e.OldName != target.Path) {
		return conflict(target.Path, "already exists")
	}
	data := []byte("[the content of this binary file was not kept]\n")
	if lost := a.masked != nil && e.IsBinary && e.BinaryFragment == nil && !e.IsDelete; !lost {
		a.unmask(e, before)
		data, err = patched(e, target.Path, before)
	}
	switch {
	case err != nil:
		return err
	case e.IsDelete && len(data) > 0:
		return conflict(target.Path, "holds more than the patch deletes")
	case e.IsDelete:
		target.New = nil
	case before != nil:
		target.New = &File{Mode: cmp.Or(Mode(e.NewMode), before.mode()), Data: data}
	default:
		target.New = &File{Mode: cmp.Or(Mode(e.NewMode), Regular), Data: data}
	}
	return nil
}

// unmask gives the masked old lines of an entry the text that the file has there.
func (a *applier) unmask(e *gitdiff.File, before *File) {
	if a.masked == nil {
		return
	}
	lines := slices.Collect(bytes.Lines(before.content()))
	for _, h := range e.TextFragments {
		at := int(h.OldPosition) - 1
		for i, line := range h.Lines {
			if !line.Old() {
				continue
			}
			if at >= 0 && at < len(lines) && a.masked(line.Line) {
				h.Lines[i].Line = string(lines[at])
			}
			at++
		}
	}
}

// patched returns the content of before once the entry's hunks are applied.
func patched(e *gitdiff.File, name string, before *File) ([]byte, error) {
	if e.IsBinary {
		// A binary hunk has no context: only the id ties it to its file.
		if !strings.HasPrefix(before.id(), e.OldOIDPrefix) {
			return nil, conflict(name, "is not the binary file that the patch was made for")
		}
		if e.IsDelete {
			return nil, nil
		}
		if e.BinaryFragment == nil {
			return nil, fmt.Errorf(`the patch lacks the content of the binary file %q; write it with "git diff --binary"`, name)
		}
	}
	for _, h := range e.TextFragments {
		// A hunk without old lines names the line before it, which go-gitdiff overlooks.
		if h.OldLines == 0 && before != nil {
			h.OldPosition++
		}
	}
	var out bytes.Buffer
	if err := gitdiff.Apply(&out, bytes.NewReader(before.content()), e); err != nil {
		if at, ok := errors.AsType[*gitdiff.ApplyError](err); ok && at.Line > 0 {
			return nil, conflict(name, fmt.Sprintf("differs at line %d from what the patch expects", at.Line))
		}
		return nil, conflict(name, err.Error())
	}
	return out.Bytes(), nil
}

// checkFolders refuses a new file below another file, above all below a symlink.
func (a *applier) checkFolders(name string) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		c, err := a.change(dir)
		if err != nil {
			return err
		}
		if c.New != nil {
			return conflict(name, fmt.Sprintf("lies below %q, which is not a folder", dir))
		}
	}
	return nil
}
