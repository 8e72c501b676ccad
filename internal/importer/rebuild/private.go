package rebuild

import (
	"maps"
	"path"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/text/words"
)

// withoutPrivate takes out of a segment the files that lay in the user's checkout
// and were no part of the work, such as a .env that the agent read. A fixture is
// committed and sent to models, so only the user may add those.
func (b *builder) withoutPrivate(s Segment) Segment {
	if !s.Start.Known() || !s.Final.Known() {
		return s
	}
	var private []string
	for _, change := range b.history.Tree(s.Start.Commit).Changes(s.Start.Tree) {
		if change.Old == nil && change.New.Equal(s.Final.File(change.Path)) && !b.shared(s, change.Path) {
			private = append(private, change.Path)
		}
	}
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
	if slices.Sort(left); len(left) > 0 {
		s.Notes = append(s.Notes, "the fixture leaves out "+words.List(slices.Compact(left), 5)+", which git does not track; "+
			`if the task needs such a file, append what "git diff --no-index --binary /dev/null FILE" prints to start.diff`)
	}
	return s
}

// shared reports whether a starting file that the starting commit lacks belongs
// to the project: git has it, or the session made it.
func (b *builder) shared(s Segment, name string) bool {
	if s.ResultCommit != "" && b.history.File(s.ResultCommit, name) != nil || s.Start.File(name).Equal(b.history.File(b.history.Tip, name)) {
		return true
	}
	if first := b.shots[s.First]; first != nil && first.start.tracked[name] {
		return true
	}
	return b.made(name, s.Last)
}

// made reports whether a turn up to last wrote a file.
func (b *builder) made(name string, last int) bool {
	for turn, s := range b.shots {
		if turn <= last && !s.start.File(name).Equal(s.end.File(name)) {
			return true
		}
	}
	return slices.ContainsFunc(b.trace.Steps(1, last), func(s trace.Step) bool { return writes(s, name) })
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
