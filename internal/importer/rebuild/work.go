package rebuild

import (
	"bytes"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/plain"
	"replaybench/internal/importer/trace"
)

// A work is the net effect of some steps, told without knowing the files that
// they began with: how often each line was added, less how often it was removed.
type work struct {
	lines   map[string]map[string]int
	deleted map[string]bool
	// writes are the shell's changes, whose lines are not known.
	writes []trace.Step
	// literal says that the work changes only punctuation, so that its lines keep theirs.
	literal bool
}

func workOf(steps []trace.Step) work {
	w := tally(steps, false)
	for _, lines := range w.lines {
		for _, net := range lines {
			if net != 0 {
				return w
			}
		}
	}
	return tally(steps, true)
}

func tally(steps []trace.Step, literal bool) work {
	w := work{lines: map[string]map[string]int{}, deleted: map[string]bool{}, literal: literal}
	for i, step := range steps {
		switch e := step.Edit; {
		case takesBack(steps, i):
			// Git leaves the new files of a folder alone, so only a file that is named is sure.
			delete(w.lines, step.Write.Path.Text)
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
	for _, hunk := range trace.Hunks(e) {
		for sign, text := range map[int]string{-1: hunk.Old, 1: hunk.New} {
			for line := range strings.Lines(text) {
				if line = strings.TrimSpace(line); !w.literal && !plain.IsImport(line) {
					line = plain.Text(line)
				}
				if (len(line) > 2 || w.literal && line != "") && !strings.Contains(line, trace.Censored) {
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
		// A new file that no commit takes up was a note or an experiment.
		if c := b.history.Commit(commit); file == nil && b.history.File(b.history.Tip, path) == nil && (c == nil || b.history.File(history.Parent(c), path) == nil) {
			continue
		}
		for line, net := range lines {
			switch has := net != 0 && file != nil && b.holds(file, line, w.literal); {
			case net > 0 && has:
				h.added, h.total = h.added+1, h.total+1
			case net > 0:
				h.total++
			// To delete a file is not to make an edit to it.
			case net < 0 && !has && file != nil:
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

func (b *builder) holds(file *patch.File, line string, literal bool) bool {
	if literal {
		return bytes.Contains(file.Data, []byte(line))
	}
	return b.plain(file).Has(line)
}

func (b *builder) plain(file *patch.File) *plain.File {
	if b.plains[file] == nil {
		b.plains[file] = plain.Parse(textOf(file))
	}
	return b.plains[file]
}

// touches reports whether a commit changes a file that the work changed.
func (b *builder) touches(c *git.Commit, w work) bool {
	return slices.ContainsFunc(b.history.ChangedBy(c), func(path string) bool { return w.lines[path] != nil || w.deleted[path] }) || b.hasWrites(c, w)
}

func (b *builder) hasWrites(c *git.Commit, w work) bool {
	return slices.ContainsFunc(b.history.ChangedBy(c), func(path string) bool { return touchedBy(w.writes, path) })
}

// advances reports whether a commit holds more of the work than its parent.
func (b *builder) advances(c *git.Commit, w work) bool {
	if len(c.Parents) > 1 || !b.touches(c, w) {
		return false
	}
	now, before := b.overlap(w, c.ID), b.overlap(w, history.Parent(c))
	return now.sum() > before.sum() || now == before && now.added == now.total && b.repeats(c, w)
}

// repeats reports whether a commit adds and removes each line as often as the work does.
// That tells work whose lines all occur elsewhere in their files.
func (b *builder) repeats(c *git.Commit, w work) (found bool) {
	for path, lines := range w.lines {
		now, before := b.plain(b.history.File(c.ID, path)), b.plain(b.history.File(history.Parent(c), path))
		for line, net := range lines {
			if net != 0 && (now.Count(line)-before.Count(line))/net < 1 {
				return false
			}
			found = found || net != 0
		}
	}
	return found
}

func touchedBy(steps []trace.Step, path string) bool {
	return slices.ContainsFunc(steps, func(s trace.Step) bool { return s.Touches(path) })
}
