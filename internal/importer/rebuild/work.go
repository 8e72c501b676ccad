package rebuild

import (
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
)

// A work is the net effect of some steps, told without knowing the files that
// they began with: how often each line was added, less how often it was removed.
type work struct {
	lines   map[string]map[string]int
	deleted map[string]bool
	// writes are the shell's changes, whose lines are not known.
	writes []trace.Step
}

func workOf(steps []trace.Step) work {
	w := work{lines: map[string]map[string]int{}, deleted: map[string]bool{}}
	for _, step := range steps {
		switch e := step.Edit; {
		case !step.Changes():
		case e == nil:
			w.writes = append(w.writes, step)
			for path := range w.lines {
				if step.Touches(path) && (step.Write.Removes || step.Write.MovesTo != "") {
					delete(w.lines, path)
				}
			}
		case e.Op == session.EditDelete, e.Op == session.EditMove:
			if e.To != "" && w.lines[e.Path] != nil {
				w.lines[e.To] = w.lines[e.Path]
			}
			delete(w.lines, e.Path)
			w.deleted[e.Path] = true
		default:
			w.add(e)
		}
	}
	return w
}

func (w work) add(e *session.Edit) {
	if w.lines[e.Path] == nil || e.Op == session.EditWrite {
		w.lines[e.Path] = map[string]int{}
	}
	delete(w.deleted, e.Path)
	for _, hunk := range append(slices.Clip(e.Hunks), session.Hunk{Old: e.Old, New: e.New}) {
		for sign, text := range map[int]string{-1: hunk.Old, 1: hunk.New} {
			for line := range strings.Lines(text) {
				if line = squeezed(line); len(line) > 2 && !strings.Contains(line, censored) {
					w.lines[e.Path][line] += sign
				}
			}
		}
	}
}

// An overlap says how much of a work is in a commit.
type overlap struct {
	// added counts the added lines that are there, of total.
	added, total int
	// gone counts the removed lines and files that are not.
	gone int
}

func (h overlap) sum() int { return h.added + h.gone }

// enough leaves room for what a formatter or a person changed ahead of the commit.
func (h overlap) enough() bool { return 5*h.added >= 4*h.total }

func (b *builder) overlap(w work, commit string) (h overlap) {
	for path, lines := range w.lines {
		file := b.history.File(commit, path)
		text := b.squeezedFile(file)
		for line, net := range lines {
			switch has := net != 0 && strings.Contains(text, line); {
			case net > 0 && has:
				h.added, h.total = h.added+1, h.total+1
			// A new file that no commit takes up was a note or an experiment.
			case net > 0 && (file != nil || b.history.File(b.history.Tip, path) != nil):
				h.total++
			case net < 0 && !has:
				h.gone++
			}
		}
	}
	for path := range w.deleted {
		if b.history.Entry(commit, path).Mode == 0 {
			h.gone++
		}
	}
	return h
}

func (b *builder) squeezedFile(file *patch.File) string {
	if _, known := b.squeezed[file]; !known && file != nil {
		b.squeezed[file] = squeezed(string(file.Data))
	}
	return b.squeezed[file]
}

// touches reports whether a commit changes a file that the work changed.
func (b *builder) touches(c *git.Commit, w work) bool {
	return slices.ContainsFunc(b.changedBy(c), func(path string) bool { return w.lines[path] != nil || w.deleted[path] }) || b.hasWrites(c, w)
}

func (b *builder) hasWrites(c *git.Commit, w work) bool {
	return slices.ContainsFunc(b.changedBy(c), func(path string) bool { return touchedBy(w.writes, path) })
}

func (b *builder) changedBy(c *git.Commit) []string {
	if _, known := b.changes[c]; !known {
		b.changes[c] = b.history.Changed(history.Parent(c), c.ID)
	}
	return b.changes[c]
}

// advances reports whether a commit holds more of the work than its parent.
func (b *builder) advances(c *git.Commit, w work) bool {
	return len(c.Parents) < 2 && b.touches(c, w) && b.overlap(w, c.ID).sum() > b.overlap(w, history.Parent(c)).sum()
}

func touchedBy(steps []trace.Step, path string) bool {
	return slices.ContainsFunc(steps, func(s trace.Step) bool { return s.Touches(path) })
}
