package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"replaybench/fixtures/session"
	"replaybench/runner/internal/engine/builtin/chat"
)

const (
	largestFile = 16 << 20
	// longestRead is how much of a file one call returns, in bytes.
	longestRead = 60_000
)

var readTool = tool{
	Tool: chat.Tool{
		Name: "read", Description: "Read a text file. A long file is returned in parts.", Required: []string{"path"},
		Properties: map[string]any{
			"path":   pathProperty,
			"offset": property("integer", "First line to return, from 1."),
			"limit":  property("integer", "Most lines to return."),
		},
	},
	action: session.ActionRead, run: (*Kit).read,
}

var writeTool = tool{
	Tool: chat.Tool{
		Name: "write", Description: "Create a file, or replace all of its content.", Required: []string{"path", "content"},
		Properties: map[string]any{"path": pathProperty, "content": property("string", "The whole content.")},
	},
	action: session.ActionEdit, run: (*Kit).write,
}

var editTool = tool{
	Tool: chat.Tool{
		Name: "edit", Description: "Replace exact text in a file.", Required: []string{"path", "old_string", "new_string"},
		Properties: map[string]any{
			"path":        pathProperty,
			"old_string":  property("string", "Text that occurs exactly once in the file."),
			"new_string":  property("string", "The text to put in its place."),
			"replace_all": property("boolean", "Replace every occurrence."),
		},
	},
	action: session.ActionEdit, run: (*Kit).edit,
}

// local makes an absolute path inside the work tree relative. Any other path is
// left for the root to refuse.
func (k *Kit) local(path string) string {
	if relative, err := filepath.Rel(k.root.Name(), path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// open opens a regular file. It does not block, as opening a pipe would.
func (k *Kit) open(path string, flag int) (*os.File, error) {
	file, err := k.root.OpenFile(path, flag|syscall.O_NONBLOCK, 0o644)
	if err != nil {
		return nil, plain(path, err)
	}
	switch info, statErr := file.Stat(); {
	case statErr != nil:
		err = statErr
	case info.IsDir():
		err = fmt.Errorf("%s is a folder; list it with glob", path)
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a regular file", path)
	case info.Size() > largestFile:
		err = fmt.Errorf("%s is over %d MiB; use bash", path, largestFile>>20)
	default:
		return file, nil
	}
	return nil, errors.Join(err, file.Close())
}

// plain drops the system call's name from an error.
func plain(path string, err error) error {
	for {
		pathErr, ok := errors.AsType[*fs.PathError](err)
		if !ok {
			break
		}
		err = pathErr.Err
	}
	// The standard library does not export this error.
	if strings.Contains(err.Error(), "escapes") {
		return fmt.Errorf("%s is outside the repository", path)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// ReadFile returns a file of the work tree.
func (k *Kit) ReadFile(path string) (string, error) {
	file, err := k.open(path, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var content strings.Builder
	_, err = io.Copy(&content, file)
	return content.String(), err
}

func (k *Kit) writeFile(path, content string) error {
	if err := k.root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return plain(path, err)
	}
	file, err := k.open(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

func isBinary(content string) bool {
	return strings.Contains(content[:min(len(content), 8000)], "\x00")
}

func (k *Kit) read(_ context.Context, a args) (string, error) {
	content, err := k.ReadFile(a.Path)
	switch {
	case err != nil:
		return "", err
	case isBinary(content):
		return "", fmt.Errorf("%s is not a text file", a.Path)
	case content == "":
		return "(the file is empty)", nil
	}
	var part strings.Builder
	number, first := 0, max(a.Offset, 1)
	for line := range strings.Lines(content) {
		if number++; number < first {
			continue
		}
		if number > first && (part.Len()+len(line) > longestRead || a.Limit > 0 && number-first >= a.Limit) {
			fmt.Fprintf(&part, "[the file goes on; read from offset %d]", number)
			break
		}
		if part.WriteString(line[:min(len(line), longestRead)]); len(line) > longestRead {
			part.WriteString("[the rest of this line is left out]\n")
		}
	}
	if number < first {
		return "", fmt.Errorf("%s ends at line %d", a.Path, number)
	}
	return part.String(), nil
}

func (k *Kit) write(_ context.Context, a args) (string, error) {
	if err := k.writeFile(a.Path, a.Content); err != nil {
		return "", err
	}
	return "wrote " + a.Path, nil
}

func (k *Kit) edit(_ context.Context, a args) (string, error) {
	content, err := k.ReadFile(a.Path)
	if err != nil {
		return "", err
	}
	// Models write \n whatever the file uses.
	if !strings.Contains(a.OldString+a.NewString, "\r") && strings.Count(content, "\r\n")*2 > strings.Count(content, "\n") {
		a.OldString, a.NewString = strings.ReplaceAll(a.OldString, "\n", "\r\n"), strings.ReplaceAll(a.NewString, "\n", "\r\n")
	}
	switch found := strings.Count(content, a.OldString); {
	case a.OldString == "":
		return "", errors.New("old_string is empty; use write for a whole file")
	case found == 0:
		return "", fmt.Errorf("old_string does not occur in %s; read the file and copy the text exactly", a.Path)
	case found > 1 && !a.ReplaceAll:
		return "", fmt.Errorf("old_string occurs %d times in %s; add the lines around it, or set replace_all", found, a.Path)
	}
	if err := k.writeFile(a.Path, strings.ReplaceAll(content, a.OldString, a.NewString)); err != nil {
		return "", err
	}
	return "edited " + a.Path, nil
}
