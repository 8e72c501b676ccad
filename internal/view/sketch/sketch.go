// Package sketch rebuilds a session's files from its recorded edits alone.
//
// With no repository, a file is known only as far as the log shows it. Where
// the log shows less, the text that an edit replaces stands in for the file.
package sketch

import (
	"maps"
	"path"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/git/patch"
	"replaybench/internal/toolcall"
	"replaybench/internal/toolcall/edits"
)

// A Sketch is the files that some turns edited, by path from their folder.
type Sketch struct {
	Start map[string]string
	// After holds the files after each turn.
	After []map[string]string
	// Unseen lists the files whose changes could not be rebuilt, such as those
	// that only shell commands changed.
	Unseen []string
}

type builder struct {
	Sketch
	dir string
	now edits.Memory
	// edited holds the files that the sketch has, or has had.
	edited, unseen map[string]bool
	// shown holds the whole files that were read before any edit.
	shown map[string]string
}

// Of sketches turns that ran in dir. Files outside it are left out.
func Of(turns []session.Turn, dir string) *Sketch {
	b := &builder{
		Sketch: Sketch{Start: map[string]string{}}, dir: toolcall.Clean(dir), now: edits.Memory{},
		edited: map[string]bool{}, unseen: map[string]bool{}, shown: map[string]string{},
	}
	if dir == "" {
		b.dir = commonFolder(turns)
	}
	for i := range turns {
		for _, call := range toolcall.Walk(&turns[i], dir, nil) {
			b.call(call)
		}
		for _, act := range toolcall.Of(&turns[i]) {
			if file, inside := b.relative(act.Target); act.Kind == session.ActionEdit && !act.Failed() && inside && !b.edited[file] {
				b.unseen[file] = true
			}
		}
		b.After = append(b.After, maps.Clone(b.now))
	}
	maps.DeleteFunc(b.unseen, func(file string, _ bool) bool { return b.edited[file] })
	b.Unseen = slices.Sorted(maps.Keys(b.unseen))
	return &b.Sketch
}

// Tree returns the files after the turn at an index.
func (s *Sketch) Tree(turn int) fixtures.Tree {
	file := func(files map[string]string, path string) *patch.File {
		if content, ok := files[path]; ok {
			return &patch.File{Data: []byte(content)}
		}
		return nil
	}
	paths := maps.Clone(s.Start)
	maps.Copy(paths, s.After[turn])
	var changes []patch.Change
	for path := range paths {
		changes = append(changes, patch.Change{Path: path, Old: file(s.Start, path), New: file(s.After[turn], path)})
	}
	return fixtures.Tree{Diff: patch.Format(changes), Trust: fixtures.Estimated}
}

// commonFolder returns the deepest folder that holds every absolute path edited.
func commonFolder(turns []session.Turn) string {
	folder := ""
	for i := range turns {
		for _, act := range toolcall.Of(&turns[i]) {
			if act.Kind != session.ActionEdit || !toolcall.IsAbs(act.Target) {
				continue
			}
			if folder == "" {
				folder = path.Dir(act.Target)
			}
			for len(folder) > 1 && !strings.HasPrefix(act.Target, folder+"/") {
				folder = path.Dir(folder)
			}
		}
	}
	return folder
}

func (b *builder) relative(file string) (path string, inside bool) {
	if file = toolcall.Clean(file); toolcall.IsAbs(file) {
		file = strings.TrimPrefix(file, strings.TrimSuffix(b.dir, "/")+"/")
	}
	return file, !toolcall.IsAbs(file) && patch.CheckPath(file) == nil
}

func (b *builder) call(call toolcall.Call) {
	if view := call.View; view != nil && view.Whole && call.Outcome == session.Succeeded {
		file, _ := b.relative(view.Path)
		b.shown[file] = strings.TrimSuffix(view.Text, "\n") + "\n"
	}
	edits, _ := call.EditsIn(b.relative)
	for _, e := range edits {
		b.edit(e)
	}
}

func (b *builder) edit(e session.Edit) {
	if !b.edited[e.Path] {
		if content, known := b.before(e); known {
			b.reveal(e.Path, content)
		}
	}
	if edits.Apply(b.now, e) == nil {
		b.edited[e.Path], b.edited[e.To] = true, true
		return
	}
	hunks := e.Hunks
	switch e.Op {
	case session.EditReplace:
		hunks = []session.Hunk{{Old: e.Old + "\n", New: e.New + "\n"}}
	case session.EditPatch, session.EditDiff, session.EditHashed:
	default:
		hunks = []session.Hunk{{New: e.New + "\n"}}
	}
	for _, h := range hunks {
		if content := b.now[e.Path]; h.Old == "" || !strings.Contains(content, h.Old) {
			b.reveal(e.Path, "\n"+h.Old)
		}
		content := b.now[e.Path]
		at := strings.LastIndex(content, h.Old)
		b.now[e.Path] = content[:at] + h.New + content[at+len(h.Old):]
	}
}

// before returns what the log shows of a file ahead of its first edit.
func (b *builder) before(e session.Edit) (content string, known bool) {
	if e.Before != nil && *e.Before != "" {
		return *e.Before, true
	}
	if content, known = b.shown[e.Path]; !known && (e.Op == session.EditDelete || e.Op == session.EditMove) {
		return e.Path + "\n", true
	}
	return content, known
}

// reveal adds text that a file must have held all along.
func (b *builder) reveal(file, text string) {
	_, started := b.Start[file]
	if started || !b.edited[file] {
		b.Start[file] += text
	}
	for _, files := range b.After {
		if _, held := files[file]; held || !b.edited[file] {
			files[file] += text
		}
	}
	b.now[file] += text
	b.edited[file] = true
}
