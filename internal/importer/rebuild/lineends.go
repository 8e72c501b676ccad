package rebuild

import (
	"io/fs"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/toolcall/edits"
)

// A checkout may have other line ends than its commits, and agents may hide carriage
// returns. So text from a log is given the line ends that its file has in the repository.

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func toCRLF(text string) string { return strings.ReplaceAll(toLF(text), "\n", "\r\n") }

// endingLike returns text with the line ends of model. It is unchanged if model has none, or both kinds.
func endingLike(model, text string) string {
	switch lines, crlf := strings.Count(model, "\n"), strings.Count(model, "\r\n"); {
	case lines > 0 && crlf == 0:
		return toLF(text)
	case lines > 0 && crlf == lines:
		return toCRLF(text)
	}
	return text
}

// A checkout is a tree that takes text as a session's checkout had it.
type checkout struct {
	*history.Tree
	// steps may show that the checkout had CRLF where the repository has LF.
	steps []trace.Step
	// spell, if set, gives a file the line ends that an edit expects.
	spell func(string) string
}

// put replaces a file's text and keeps its line ends. A new file gets those that git would commit.
func (c checkout) put(path, text string) {
	if old := textOf(c.File(path)); strings.Contains(old, "\n") {
		text = endingLike(old, text)
	} else if strings.Contains(text, "\r\n") && (c.StoresLF(path) || slices.ContainsFunc(c.steps, c.showsConversion)) {
		text = toLF(text)
	}
	c.SetText(path, text)
}

// showsConversion reports whether a step saw CRLF in a file that has only LF here.
func (c checkout) showsConversion(s trace.Step) bool {
	var seen string
	switch {
	case s.View != nil:
		seen = s.View.Text
	case s.Edit != nil && s.Edit.Before != nil:
		seen = *s.Edit.Before
	case s.Edit != nil:
		seen = trace.Hunks(s.Edit)[0].Old
	}
	if !strings.Contains(seen, "\r\n") {
		return false
	}
	text := textOf(c.File(s.Paths()[0]))
	return strings.Contains(text, "\n") && !strings.Contains(text, "\r\n")
}

// apply makes an edit, whichever line ends it was recorded with.
func (c checkout) apply(e session.Edit) error {
	text := textOf(c.File(e.Path))
	if e.Op == session.EditMove {
		moved := c.File(e.Path)
		if moved == nil {
			return edits.ErrMismatch
		}
		c.Set(e.Path, nil)
		c.Set(e.To, moved)
		return nil
	}
	if c.convertsLineEnds(e, text) {
		c.SetText(e.Path, e.New)
		return nil
	}
	// A file with both kinds of line end was checked out as it is.
	if crlf := strings.Count(text, "\r\n"); !strings.Contains(text, "\n") || 0 < crlf && crlf < strings.Count(text, "\n") {
		return edits.Apply(c, e)
	}
	bare := e
	bare.Old, bare.New, bare.Hunks = toLF(e.Old), toLF(e.New), slices.Clone(e.Hunks)
	for i, h := range e.Hunks {
		bare.Hunks[i].Old, bare.Hunks[i].New = toLF(h.Old), toLF(h.New)
	}
	if c.spell = toLF; edits.Apply(c, bare) == nil {
		return nil
	}
	c.spell = toCRLF
	return edits.Apply(c, e)
}

// convertsLineEnds reports whether an edit writes a file anew only to change the line ends that git keeps.
func (c checkout) convertsLineEnds(e session.Edit, text string) bool {
	return e.Op == session.EditWrite && e.Before != nil && *e.Before == text && e.New != text && toLF(e.New) == toLF(text) && !c.StoresLF(e.Path)
}

func (c checkout) ReadFile(path string) ([]byte, error) {
	file := c.File(path)
	if file == nil {
		return nil, fs.ErrNotExist
	} else if c.spell == nil {
		return file.Data, nil
	}
	return []byte(c.spell(string(file.Data))), nil
}

func (c checkout) WriteFile(path string, content []byte) error {
	c.put(path, string(content))
	return nil
}

func (c checkout) Remove(path string) error {
	c.Set(path, nil)
	return nil
}
