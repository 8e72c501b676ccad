// Package edits redoes the file changes that a session recorded, by the rules
// of the agent that made them.
package edits

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"replaybench/fixtures/session"
)

// ErrMismatch means that an edit does not fit the files: its file is missing,
// or its text is absent or ambiguous.
var ErrMismatch = errors.New("the edit does not fit")

// Files is a tree of files, named as the edits name them.
type Files interface {
	// ReadFile returns fs.ErrNotExist for a missing file.
	ReadFile(path string) ([]byte, error)
	WriteFile(path string, content []byte) error
	Remove(path string) error
}

// Memory is Files in a map from path to content.
type Memory map[string]string

// ReadFile implements Files.
func (m Memory) ReadFile(path string) ([]byte, error) {
	content, ok := m[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(content), nil
}

// WriteFile implements Files.
func (m Memory) WriteFile(path string, content []byte) error {
	m[path] = string(content)
	return nil
}

// Remove implements Files.
func (m Memory) Remove(path string) error {
	delete(m, path)
	return nil
}

// Apply makes one edit. An edit that does not fit changes nothing and returns
// ErrMismatch. Apply does not look at e.Before.
func Apply(files Files, e session.Edit) error {
	if err := apply(files, e); err != nil {
		return fmt.Errorf("%s: %w", e.Path, err)
	}
	return nil
}

func apply(files Files, e session.Edit) error {
	if e.Op == session.EditWrite {
		return files.WriteFile(e.Path, []byte(e.New))
	}
	content, err := files.ReadFile(e.Path)
	if errors.Is(err, fs.ErrNotExist) {
		if !creates(e) {
			return mismatch("the file does not exist")
		}
	} else if err != nil {
		return err
	}
	switch e.Op {
	case session.EditDelete:
		return files.Remove(e.Path)
	case session.EditMove:
		if err := files.WriteFile(e.To, content); err != nil || e.To == e.Path {
			return err
		}
		return files.Remove(e.Path)
	}
	changed, err := change(string(content), e)
	if err != nil {
		return err
	}
	return files.WriteFile(e.Path, []byte(changed))
}

func creates(e session.Edit) bool {
	return e.Op == session.EditReplace && e.Old == "" ||
		e.Op == session.EditDiff && len(e.Hunks) == 1 && e.Hunks[0].Old == "" && e.Hunks[0].Line <= 1
}

func change(content string, e session.Edit) (string, error) {
	switch e.Op {
	case session.EditReplace:
		return replace(content, e)
	case session.EditPatch:
		return applyPatch(content, e.Hunks)
	case session.EditDiff:
		return applyDiff(content, e.Hunks)
	case session.EditHashed:
		return applyHashed(content, e.Hunks)
	case session.EditSetCell, session.EditInsertCell, session.EditDeleteCell:
		return editNotebook(content, e)
	}
	return "", fmt.Errorf("unknown kind of edit %q; upgrade replaybench", e.Op)
}

func replace(content string, e session.Edit) (string, error) {
	if e.Old == "" {
		if strings.TrimSpace(content) != "" {
			return "", mismatch("the file already exists")
		}
		return e.New, nil
	}
	old, replacement, newline := e.Old, e.New, "\n"
	if usesCRLF(content) && strings.Contains(content, toCRLF(old)) {
		old, replacement, newline = toCRLF(old), toCRLF(replacement), "\r\n"
	}
	switch n := strings.Count(content, old); {
	case n == 0:
		return "", mismatch("no text matches %s", excerpt(old))
	case n > 1 && !e.All:
		return "", mismatch("%d places match %s", n, excerpt(old))
	}
	if e.TakesNewline && strings.Contains(content, old+newline) {
		old += newline
	}
	return strings.ReplaceAll(content, old, replacement), nil
}

// usesCRLF reports whether most lines end in CRLF. Agents show such a file to
// the model with plain newlines, and convert its edits back.
func usesCRLF(content string) bool {
	return 2*strings.Count(content, "\r\n") > strings.Count(content, "\n")
}

func toCRLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}

func mismatch(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMismatch, fmt.Sprintf(format, args...))
}

func excerpt(text string) string {
	return fmt.Sprintf("%.60q", strings.TrimSpace(text))
}
