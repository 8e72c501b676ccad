package rebuild

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/redact"
	"replaybench/internal/text/words"
)

// withoutPrivate takes out of a segment the files that lay in the user's checkout
// and were no part of the work, such as a .env that the agent read. A fixture is
// committed and sent to models, so only the user may add those.
func (b *builder) withoutPrivate(s Segment) Segment {
	if !s.Start.Known() || !s.Final.Known() {
		return s
	}
	private := b.private(s)
	read, left := b.read(s.Turns), slices.Clone(private)
	without := func(f Files) Files {
		if !f.Known() {
			return f
		}
		f.Tree = f.Clone()
		for _, name := range private {
			f.Set(name, nil)
		}
		return f
	}
	s.Start, s.Final, s.After = without(s.Start), without(s.Final), maps.Clone(s.After)
	for turn, files := range s.After {
		s.After[turn] = without(files)
	}
	// Agents read many ignored files, such as dependencies. The task needs at most
	// those that a prompt names.
	for name := range read {
		if s.Start.File(name) == nil && s.Final.File(name) == nil && !b.made(name, s.Last) && b.named(name, s.Last) {
			left = append(left, name)
		}
	}
	if slices.ContainsFunc(private, func(name string) bool { return read[name] }) {
		s.Start.Trust = fixtures.Estimated
	}
	left = slices.DeleteFunc(left, func(name string) bool { return b.given(name, s.Last) })
	if slices.Sort(left); len(left) > 0 {
		s.Notes = append(s.Notes, "the fixture leaves out "+words.List(slices.Compact(left), 5)+", which git does not track; "+
			`if the task needs such a file, append what "git diff --no-index --binary /dev/null FILE" prints to start.diff`)
	}
	return s
}

// private returns the files of a segment that git does not have and the work does
// not need: those that were there before and keep their content, wherever they go,
// and the usual files of credentials.
func (b *builder) private(s Segment) (names []string) {
	commit := b.history.Tree(s.Start.Commit)
	added := slices.DeleteFunc(commit.Changes(s.Final.Tree), func(c patch.Change) bool { return c.Old != nil })
	for _, c := range slices.Concat(commit.Changes(s.Start.Tree), added) {
		if c.Old != nil || b.tracked(s, c) {
			continue
		}
		if redact.HoldsCredentials(c.Path) {
			names = append(names, c.Path)
			continue
		}
		first, last := s.Start.File(c.Path), s.Final.File(c.Path)
		if first == nil || last != nil && !bytes.Equal(first.Data, last.Data) || b.made(c.Path, s.First-1) {
			continue
		}
		copies := slices.DeleteFunc(slices.Clone(added), func(other patch.Change) bool { return len(first.Data) == 0 || !bytes.Equal(other.New.Data, first.Data) })
		if !slices.ContainsFunc(copies, func(other patch.Change) bool { return b.tracked(s, other) }) {
			names = append(names, c.Path)
			for _, other := range copies {
				names = append(names, other.Path)
			}
		}
	}
	return names
}

// tracked reports whether git has a file that the starting commit lacks.
func (b *builder) tracked(s Segment, c patch.Change) bool {
	first := b.snapshots[s.First]
	return s.ResultCommit != "" && b.history.File(s.ResultCommit, c.Path) != nil || c.New.Equal(b.history.File(b.history.Tip, c.Path)) ||
		first != nil && first.start.tracked[c.Path]
}

// made reports whether a turn up to last created a file or edited its text.
func (b *builder) made(name string, last int) bool {
	for turn, s := range b.snapshots {
		if turn <= last && s.start.File(name) == nil && s.end.File(name) != nil {
			return true
		}
	}
	seen := false
	return slices.ContainsFunc(b.trace.Steps(1, last), func(s trace.Step) bool {
		seen = seen || s.View != nil && s.View.Path == name
		return writes(s, name) && (s.Edit != nil || !seen)
	})
}

// writes reports whether a step is aimed at a file. One that may change any file,
// as a formatter does, is aimed at none.
func writes(s trace.Step, name string) bool {
	return s.Changes() && s.Touches(name) && (s.Write == nil || !s.Write.Formats && strings.Trim(s.Write.Path.Text, "*./") != "")
}

// read returns the files that the agent was shown in some turns, and the ignored
// ones that it was shown before them.
func (b *builder) read(turns Turns) map[string]bool {
	names := map[string]bool{}
	for _, step := range b.trace.Steps(1, turns.Last) {
		if step.View != nil && step.Turn >= turns.First {
			names[step.View.Path] = true
		} else if step.Ignored != "" {
			names[step.Ignored] = true
		}
	}
	return names
}

// named reports whether a prompt up to a turn names a file.
func (b *builder) named(name string, last int) bool {
	return slices.ContainsFunc(b.trace.Turns[:last], func(t trace.Turn) bool { return strings.Contains(t.Prompt, path.Base(name)) })
}

// work returns the files as the steps have left them so far. A file that the agent
// only looked at stays as it was at the start, whatever that showed.
func (r *redo) work() *history.Tree {
	files := r.files.Clone()
	for name := range r.seen {
		start := r.start.File(name)
		changed := slices.ContainsFunc(r.lost, func(s trace.Step) bool { return writes(s, name) || start != nil && s.Touches(name) })
		if !r.changed[name] && !changed {
			files.Set(name, start)
		}
	}
	return files
}
