package rebuild

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/git/linediff"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
)

// censored stands in a published log for whatever looked like a secret.
const censored = "REDACTED"

// shows reports whether a view could be of this text.
func shows(v *session.View, text string) bool {
	const longLine = 1000 // agents cut longer ones short
	split := func(s string) []string { return strings.Split(strings.TrimRight(s, "\r\n"), "\n") }
	seen, lines := split(v.Text), split(text)
	if v.Line < 1 || v.Line-1+len(seen) > len(lines) {
		return strings.TrimSpace(v.Text) == "" && !v.Whole
	}
	if !v.Whole {
		lines = lines[v.Line-1:][:len(seen)]
	}
	return slices.EqualFunc(seen, lines, func(a, b string) bool {
		return strings.TrimRight(a, "\r") == strings.TrimRight(b, "\r") || strings.Contains(a, censored) || len(a) > longLine && len(b) > longLine
	})
}

// wholeText returns the file that a whole view shows.
func wholeText(v *session.View, exact bool) string {
	if exact || v.Text == "" || strings.HasSuffix(v.Text, "\n") {
		return v.Text
	}
	return v.Text + "\n"
}

// squeezed returns text without white space, which is all that most formatters move.
func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }

// alike reports whether a rebuilt file differs from a true one in layout at most.
func alike(a, b *patch.File) bool {
	if a == nil || b == nil {
		return a == b
	}
	return bytes.Equal(a.Data, b.Data) || squeezed(string(a.Data)) == squeezed(string(b.Data)) ||
		bytes.Contains(a.Data, []byte(censored)) && shows(&session.View{Line: 1, Text: string(a.Data), Whole: true}, string(b.Data))
}

// distance counts the lines in which two files differ.
func distance(a, b *patch.File) int {
	text := func(f *patch.File) string {
		if f == nil {
			return ""
		}
		return string(f.Data)
	}
	added, removed := linediff.Count(text(a), text(b))
	return added + removed
}

// editable lets recorded edits work on a tree.
type editable struct{ *history.Tree }

func (e editable) ReadFile(path string) ([]byte, error) {
	if file := e.File(path); file != nil {
		return file.Data, nil
	}
	return nil, fs.ErrNotExist
}

func (e editable) WriteFile(path string, content []byte) error {
	e.SetText(path, string(content))
	return nil
}

func (e editable) Remove(path string) error {
	e.Set(path, nil)
	return nil
}
