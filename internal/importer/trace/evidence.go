package trace

import (
	"slices"
	"strings"
	"time"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/plain"
)

const (
	// LongestWait is how long after an edit its commit is looked for.
	LongestWait = 14 * 24 * time.Hour
	// MostCandidates bounds the commits that are compared with some work.
	MostCandidates = 400
)

// Hunks returns the runs of text that an edit swaps, whatever its kind.
func Hunks(e *session.Edit) []session.Hunk {
	return append(slices.Clip(e.Hunks), session.Hunk{Old: e.Old, New: e.New})
}

// Committed reports whether commits took up an edit to most of the files that the session edits.
func (t *Trace) Committed(h *history.History) bool {
	taken, count := map[string]bool{}, 0
	for _, s := range t.tellingEdits() {
		if name := s.Edit.Path; !taken[name] {
			if taken[name] = committed(h, name, s.Edit, s.Time); taken[name] {
				count++
			}
		}
	}
	return 2*count > len(taken)
}

// Fits reports whether most of the files that the session edits had, in the
// repository, the text that it replaces first.
func (t *Trace) Fits() bool {
	balance, seen := 0, map[string]bool{}
	for _, step := range t.tellingEdits() {
		if e := step.Edit; !seen[e.Path] {
			seen[e.Path] = true
			balance += agreement(t.then, e.Path, shownBy(e))
		}
	}
	return balance > 0
}

// tellingEdits leaves out hidden files such as .gitignore, which are alike in many projects.
func (t *Trace) tellingEdits() []Step {
	return slices.DeleteFunc(t.Steps(1, len(t.Turns)), func(s Step) bool { return s.Edit == nil || strings.Contains("/"+s.Edit.Path, "/.") })
}

// shownBy returns the texts that an edit's file held ahead of it.
func shownBy(e *session.Edit) (texts []string) {
	for _, hunk := range Hunks(e) {
		texts = append(texts, hunk.Old)
	}
	if e.Op == session.EditWrite && e.Before != nil {
		texts = append(texts, *e.Before)
	}
	return slices.DeleteFunc(texts, func(text string) bool { return plain.Text(text) == "" })
}

// agreement is 1 if a file of a tree holds the texts, -1 if it does not, and 0 if there are none.
func agreement(tree *history.Tree, name string, texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	if file := tree.File(name); file != nil {
		if have := plain.Parse(string(file.Data)); !slices.ContainsFunc(texts, func(text string) bool { return !have.Has(text) }) {
			return 1
		}
	}
	return -1
}

// committed reports whether a commit soon after an edit brought its new lines into a file.
func committed(h *history.History, name string, e *session.Edit, at time.Time) bool {
	var added []string
	for _, hunk := range Hunks(e) {
		added = slices.AppendSeq(added, strings.Lines(hunk.New))
	}
	tried := 0
	for c := range h.During(at.Truncate(time.Second), at.Add(LongestWait)) {
		if tried++; tried > MostCandidates {
			break
		}
		if h.Entry(c.ID, name) != h.Entry(history.Parent(c), name) && agreement(h.Tree(c.ID), name, added) > 0 {
			return agreement(h.Tree(history.Parent(c)), name, added) < 0
		}
	}
	return false
}
