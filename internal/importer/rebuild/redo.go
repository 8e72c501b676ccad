package rebuild

import (
	"go/format"
	"maps"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/plain"
	"replaybench/internal/importer/trace"
	"replaybench/internal/toolcall/shell"
)

// A redo is a segment's steps done again on some starting files, with what that
// showed about those files.
type redo struct {
	start, files *history.Tree
	steps        []trace.Step
	// seen holds the files that were taken from what the agent was shown.
	seen map[string]bool
	// after holds the state at the end of each turn that has steps.
	after map[int]state
	// lost holds the writes whose outcome the log does not give.
	lost []trace.Step
	// caughtUp gives, for a file, how many of lost its content has taken in.
	caughtUp map[string]int
	changed  map[string]bool

	// misfits counts, by file, the edits that do not apply, and doubts the other
	// records that disagree with the starting files.
	misfits, doubts map[string]int
	// original holds each file's first whole record ahead of any change to it.
	original map[string]*session.View

	gofmts map[string]string
}

type state struct {
	files    *history.Tree
	lost     []trace.Step
	caughtUp map[string]int
}

// stale reports whether a write that could not be redone may have changed a file.
func (s state) stale(path string) bool {
	return slices.ContainsFunc(s.lost[s.caughtUp[path]:], func(step trace.Step) bool { return !step.Write.Formats && step.Touches(path) })
}

func (r *redo) stale(path string) bool { return state{r.files, r.lost, r.caughtUp}.stale(path) }

// lostOn returns the writes that were aimed at a file and could not be redone. One that
// may change any file, or none, is aimed at none.
func (r *redo) lostOn(path string) []trace.Step {
	return slices.DeleteFunc(slices.Clone(r.lost[r.caughtUp[path]:]), func(s trace.Step) bool {
		return !s.Touches(path) || s.Write.Formats || s.Write.Perhaps && strings.HasSuffix(s.Write.Path.Text, "**")
	})
}

// editedUnseen reports whether a sub-agent without a log, or a script, may have edited a file.
func (r *redo) editedUnseen(path string) bool {
	return slices.ContainsFunc(r.lost[r.caughtUp[path]:], func(s trace.Step) bool { return (s.Lost || s.Script != "") && s.Touches(path) })
}

// onlyInstalled reports whether no step but an installer's may have changed a file unseen.
func (r *redo) onlyInstalled(path string) bool {
	return !slices.ContainsFunc(r.lostOn(path), func(s trace.Step) bool { return !s.Write.Installs })
}

func (r *redo) formatterRan() bool {
	return slices.ContainsFunc(r.lost, func(s trace.Step) bool { return s.Write.Formats })
}

func (r *redo) checkout() checkout { return checkout{Tree: r.files, steps: r.steps} }

func (b *builder) redo(start *history.Tree, steps []trace.Step) *redo {
	r := &redo{
		start: start, steps: steps, files: start.Clone(), seen: map[string]bool{}, after: map[int]state{}, caughtUp: map[string]int{}, changed: map[string]bool{},
		misfits: map[string]int{}, doubts: map[string]int{}, original: map[string]*session.View{}, gofmts: b.gofmts,
	}
	stashed := false
	for i, step := range steps {
		switch {
		case step.Role == shell.Stashes || step.Role == shell.Unstashes:
			stashed = step.Role == shell.Stashes
		case step.View != nil && !stashed:
			r.see(step.View, false)
		case step.Edit != nil:
			r.edit(step)
		case takesBack(steps, i):
			r.restore(step, b.history.Tree(start.Commit))
		case step.Write != nil:
			r.write(step)
		}
		if i == len(steps)-1 || steps[i+1].Turn != step.Turn {
			r.after[step.Turn] = state{r.work(), r.lost, maps.Clone(r.caughtUp)}
		}
	}
	return r
}

// faults weighs all that speaks against the starting files.
func (r *redo) faults() (n int) {
	for _, count := range r.misfits {
		n += 2 * count
	}
	for _, count := range r.doubts {
		n += count
	}
	return n
}

func (r *redo) text(path string) string { return textOf(r.files.File(path)) }

// see compares a file with what the agent was shown, and goes on from the
// record where it is whole. An exact record has the file's very bytes.
func (r *redo) see(v *session.View, exact bool) {
	stale, text := r.stale(v.Path), r.text(v.Path)
	fits := shows(v, text)
	if v.Whole && !stale && !r.changed[v.Path] && (r.original[v.Path] == nil || exact) {
		r.original[v.Path] = v
	}
	if !fits && !stale && !r.formatted(v.Path) && !r.reformatted(v.Path, v.Text) {
		r.doubts[v.Path]++
	}
	if !v.Whole {
		return
	}
	if !fits && !strings.Contains(v.Text, trace.Censored) {
		r.checkout().put(v.Path, wholeText(v, exact))
		fits, r.seen[v.Path] = true, true
	}
	if fits {
		r.caughtUp[v.Path] = len(r.lost)
	}
}

func (r *redo) formatted(path string) bool {
	return r.changed[path] && slices.ContainsFunc(r.lost[r.caughtUp[path]:], func(s trace.Step) bool { return s.Write.Formats })
}

// reformatted reports whether a file that the steps changed holds these texts in another layout.
// A hook or an editor may format a file without a trace in the log.
func (r *redo) reformatted(path string, texts ...string) bool {
	if !r.changed[path] {
		return false
	}
	file := plain.Parse(r.text(path))
	return !slices.ContainsFunc(texts, func(text string) bool { return !file.Has(text) && !file.Same(plain.Parse(text)) })
}

func (r *redo) edit(step trace.Step) {
	e := *step.Edit
	if e.Before != nil {
		r.see(&session.View{Path: e.Path, Line: 1, Text: *e.Before, Whole: true}, true)
	}
	e = uncensored(e, r.text(e.Path))
	switch err := r.checkout().apply(e); {
	case err == nil && e.Op == session.EditWrite:
		r.caughtUp[e.Path] = len(r.lost)
	case err != nil:
		var old, made []string
		for _, h := range trace.Hunks(&e) {
			old, made = append(old, h.Old), append(made, h.New)
		}
		if !r.stale(e.Path) && !r.formatted(e.Path) && !r.reformatted(e.Path, old...) && !strings.Contains(e.Old, trace.Censored) {
			r.misfits[e.Path]++
		}
		r.lost = append(r.lost, trace.Step{Turn: step.Turn, Write: &shell.Write{Path: shell.Word{Text: e.Path, Exact: true}}, Script: strings.Join(made, "\n") + "\n"})
	}
	for _, path := range step.Paths() {
		r.changed[path] = true
	}
}

func (r *redo) write(step trace.Step) {
	w, path := step.Write, step.Write.Path.Text
	switch file := r.files.File(path); {
	case w.Change != nil && (file != nil || w.Change("") != ""):
		r.files.SetText(path, w.Change(r.text(path)))
	case w.Removes && !r.files.HasFolder(path):
		r.files.Set(path, nil)
		r.caughtUp[path] = len(r.lost)
	case w.Removes:
		for _, name := range r.files.Paths() {
			if step.Touches(name) {
				r.files.Set(name, nil)
				r.changed[name], r.caughtUp[name] = true, len(r.lost)
			}
		}
	case w.MovesTo != "" && file != nil && !r.stale(path) && !r.files.HasFolder(w.MovesTo):
		r.files.Set(path, nil)
		r.files.Set(w.MovesTo, file)
	default:
		if r.lost = append(r.lost, step); w.Formats {
			r.gofmt()
		}
	}
	for _, path := range step.Paths() {
		r.changed[path] = true
	}
}

// takesBack reports whether a step has git restore files to the commit that the steps began on.
func takesBack(steps []trace.Step, i int) bool {
	return steps[i].Write != nil && steps[i].Write.Restores &&
		!slices.ContainsFunc(steps[:i], func(s trace.Step) bool { return s.Role == shell.Stages || s.Role == shell.Commits })
}

func (r *redo) restore(step trace.Step, head *history.Tree) {
	for _, name := range head.Paths() {
		if !step.Touches(name) {
			continue
		}
		if file := head.File(name); !file.Equal(r.files.File(name)) {
			r.files.Set(name, file)
			r.changed[name] = true
		}
		r.caughtUp[name] = len(r.lost)
	}
}

func (r *redo) gofmt() {
	for path := range r.changed {
		if file := r.files.File(path); file != nil && strings.HasSuffix(path, ".go") {
			text, known := r.gofmts[string(file.Data)]
			if !known {
				text = string(file.Data)
				if formatted, err := format.Source(file.Data); err == nil {
					text = string(formatted)
				}
				r.gofmts[string(file.Data)], r.gofmts[text] = text, text
			}
			r.files.SetText(path, text)
		}
	}
}
