package rebuild

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"replaybench/internal/check"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/plain"
	"replaybench/internal/importer/trace"
	"replaybench/internal/text/words"
)

// A result is a draft's final files in the making: all that its steps did, and no more.
type result struct {
	*draft
	files *history.Tree
	// redone follows all that the agent was shown, and own only what it did.
	redone, own *redo
	// others holds what else the commit changes, from the result's files to the commit's.
	others []patch.Change
	// unproved names the files that are taken from the commit though the log does not bear them out.
	unproved []string
	// byAgent says that the agent made the commit, and soon that it followed the last turn closely.
	byAgent, soon bool
}

func (b *builder) newResult(d *draft, r *redo) *result {
	var acts []trace.Step
	for _, step := range d.steps {
		if step.Edit != nil {
			step.Edit = new(*step.Edit)
			step.Edit.Before = nil
		}
		if step.View == nil {
			acts = append(acts, step)
		}
	}
	return &result{draft: d, files: d.Start.Clone(), redone: r, own: b.redo(d.Start.Tree, acts)}
}

// mine returns a file as the steps left it, if the log tells. What others did to it meanwhile
// is left out, unless the steps build on that.
func (r *result) mine(name string) (file *patch.File, known bool) {
	for _, redo := range []*redo{r.own, r.redone} {
		file := redo.files.File(name)
		if !slices.ContainsFunc(redo.lostOn(name), func(s trace.Step) bool { return file == nil || !s.Write.KeepsText }) {
			return file, true
		}
	}
	return r.redone.files.File(name), false
}

// takeLog takes the result from the steps alone.
func (b *builder) takeLog(d *draft, redone *redo) {
	r := b.newResult(d, redone)
	r.files = redone.work()
	var lost []string
	names := slices.Collect(maps.Keys(redone.changed))
	if slices.ContainsFunc(redone.lost, rewrites) {
		// A write to a folder or a pattern names none of its files.
		names = append(names, slices.DeleteFunc(b.history.Tree(d.Start.Commit).Paths(), func(name string) bool {
			return redone.changed[name] || !slices.ContainsFunc(redone.lostOn(name), rewrites)
		})...)
	}
	slices.Sort(names)
	for _, name := range names {
		if file, known := r.mine(name); !known && (file != nil || r.mentions(name)) && slices.ContainsFunc(redone.lostOn(name), rewrites) {
			lost = append(lost, name)
		} else if known && !alike(file, r.files.File(name)) && !redone.formatterRan() {
			r.files.Set(name, file)
		}
	}
	if len(lost) > 0 {
		d.Skip = cmp.Or(d.Skip, "no commit holds its work, and the log does not give what became of "+words.List(lost, 3))
		return
	}
	r.others = r.nextCommit(b)
	if r.carry(b); d.Skip != "" {
		return
	}
	d.Notes = append(d.Notes, "no commit holds its edits, so the result is rebuilt from the log")
	if unknown := lostFiles(redone.after[lastTurn(d.steps)]); len(unknown) > 0 {
		d.Notes = append(d.Notes, "the result lacks what shell commands did to "+words.List(unknown, 3))
	}
	d.Final = Files{r.files, trust(false)}
}

func rewrites(s trace.Step) bool { return s.Changes() && !s.Write.KeepsText }

// takeCommits takes the result from the commit, as far as the steps account for it.
func (b *builder) takeCommits(d *draft, redone *redo) {
	from, to := b.history.Tree(d.commits.from), b.history.Tree(d.commits.to)
	r, commit := b.newResult(d, redone), b.history.Commit(to.Commit)
	r.byAgent, r.soon = b.byAgent(commit), commit.Authored.Sub(b.trace.Turn(d.Last).End) < time.Hour
	for _, change := range from.Changes(to) {
		r.take(change)
	}
	uncommitted := r.addUncommitted(b, from, to)
	r.carry(b)
	if d.Skip != "" {
		return
	}
	d.ResultCommit, d.Final = to.Commit, Files{r.files, trust(len(r.files.Changes(to)) == 0 && len(r.unproved) == 0)}
	note := func(format string, names []string) {
		if len(names) > 0 {
			d.Notes = append(d.Notes, fmt.Sprintf(format, words.List(names, 3), to.Commit))
		}
	}
	note("the result leaves out changes to %s that are in commit %.7s and not in the log", pathsOf(r.others))
	note("the result has the session's changes to %s, which commit %.7s lacks", uncommitted)
	note("the result has %s as in commit %.7s, which the log bears out only in part", r.unproved)
	sameParent := d.Start.Commit == from.Commit
	if !sameParent {
		d.Notes = append(d.Notes, fmt.Sprintf("commit %.7s has another parent than the starting commit, so only its changes are taken", to.Commit))
	}
	switch {
	case d.Start.Trust == trust(true), !sameParent, len(from.Changes(d.Start.Tree)) > 0:
	case redone.faults() > 0:
		d.Notes = append(d.Notes, "some files were changed outside the log, before or during these turns")
	case d.commits.rewritten && !seenWhole(redone, d.Start.Tree, r.files):
		d.Notes = append(d.Notes, fmt.Sprintf("commit %.7s was rebased or amended later, so the start may have been another", to.Commit))
	default:
		d.Start.Trust = trust(true)
	}
}

// take decides whose one of the commit's changes is.
func (r *result) take(c patch.Change) {
	start := r.Start.File(c.Path)
	mine, known := r.mine(c.Path)
	// The commit was rebased over another change to this file.
	rebased := r.Start.Commit != r.commits.from && !start.Equal(c.Old) && !start.Equal(c.New)
	switch {
	case !r.own.changed[c.Path] && len(r.own.lostOn(c.Path)) == 0:
		r.takeUnnamed(c)
	case known && alike(mine, c.New):
		r.files.Set(c.Path, c.New)
		if len(r.own.lostOn(c.Path)) > 0 && r.redone.doubts[c.Path] > 0 {
			r.unproved = append(r.unproved, c.Path)
		}
	case known && rebased:
		r.files.Set(c.Path, mine)
	case known && (reworks(start, mine, c.New, r.own.formatterRan()) || generated(c) && r.own.stale(c.Path)):
		r.files.Set(c.Path, c.New)
		if !generated(c) {
			r.unproved = append(r.unproved, c.Path)
		}
	case known && r.mayBeOwn(c.Path):
		r.files.Set(c.Path, c.New)
		r.unproved = append(r.unproved, c.Path)
	case known, !r.byAgent && !r.soon && r.own.onlyInstalled(c.Path):
		if mine != nil && c.New != nil && slices.ContainsFunc(r.own.lostOn(c.Path), func(s trace.Step) bool { return s.Write.KeepsText }) {
			mine = &patch.File{Mode: c.New.Mode, Data: mine.Data}
		}
		r.files.Set(c.Path, mine)
		r.others = append(r.others, patch.Change{Path: c.Path, Old: mine, New: c.New})
	default:
		r.takeLost(c, mine, rebased)
	}
}

// mayBeOwn reports whether a step that names no file probably made the commit's change to one.
func (r *result) mayBeOwn(name string) bool {
	return r.byAgent && r.own.stale(name) || r.soon && r.own.editedUnseen(name)
}

// takeUnnamed decides on a file that no step names. A formatter or a generator may have changed it.
func (r *result) takeUnnamed(c patch.Change) {
	switch start := r.Start.File(c.Path); {
	case start.Equal(c.New), !start.Equal(c.Old):
	case r.own.formatterRan() && alike(start, c.New), r.own.stale(c.Path) && generated(c):
		r.files.Set(c.Path, c.New)
	case r.mayBeOwn(c.Path) && c.New != nil:
		r.files.Set(c.Path, c.New)
		r.unproved = append(r.unproved, c.Path)
	default:
		r.others = append(r.others, c)
	}
}

// takeLost decides on a file that a step changed in a way which only the commit can give.
func (r *result) takeLost(c patch.Change, mine *patch.File, rebased bool) {
	final := c.New
	if rebased {
		moved, err := r.Start.Apply(patch.Format([]patch.Change{c}))
		if err != nil {
			r.Skip = cmp.Or(r.Skip, fmt.Sprintf("the log does not give what became of %s, and commit %.7s was rebased over other changes to it", c.Path, r.commits.to))
			return
		}
		final = moved.File(c.Path)
	}
	if r.files.Set(c.Path, final); alike(mine, final) && r.redone.misfits[c.Path] == 0 {
		return
	}
	// A script or an edit can only have written words that it holds.
	var said strings.Builder
	for _, step := range r.redone.lostOn(c.Path) {
		if step.Script == "" {
			if final != nil && !generated(c) {
				r.unproved = append(r.unproved, c.Path)
			}
			return
		}
		said.WriteString(step.Script + "\n")
	}
	const fewLines = 10
	switch strange := linesBeyond(textOf(final), plain.NamesIn(textOf(mine)+"\n"+unescaped.Replace(said.String()))); {
	case strange > fewLines:
		r.Skip = cmp.Or(r.Skip, inseparable(c.Path))
	// With no new word, nothing shows that the change is the script's.
	case strange > 0, r.redone.misfits[c.Path] > 0, linesBeyond(textOf(final), plain.NamesIn(textOf(mine))) == 0:
		r.unproved = append(r.unproved, c.Path)
	}
}

var unescaped = strings.NewReplacer(`\n`, " ", `\t`, " ")

func inseparable(name string) string {
	return "its work cannot be told apart from changes to " + name + " that are not in its log"
}

// addUncommitted adds the steps' changes to files that the commit leaves alone, and names those.
// A file that git never tracks, and that is not a test, asked for by name or used by the rest, was a note or an experiment.
func (r *result) addUncommitted(b *builder, from, to *history.Tree) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(r.own.changed)) {
		start := r.Start.File(name)
		mine, known := r.mine(name)
		if !known || !from.File(name).Equal(to.File(name)) || start.Equal(mine) || start.Equal(r.redone.files.File(name)) {
			continue
		}
		later := b.trace.Steps(r.Last+1, len(b.trace.Turns))
		removed := slices.ContainsFunc(later, func(s trace.Step) bool { return s.Write != nil && s.Write.Removes && s.Touches(name) })
		tracked := from.File(name) != nil || b.history.File(b.history.Tip, name) != nil
		asked := start == nil && slices.ContainsFunc(b.trace.Turns[r.First-1:r.Last], func(t trace.Turn) bool { return strings.Contains(t.Prompt, path.Base(name)) })
		if tracked || r.mentions(name) || !removed && (asked || check.IsTestFile(name) || r.uses(patch.Change{Path: name, Old: start, New: mine})) {
			// A commit ahead of the range may have taken it up, along with others' changes.
			held := b.overlap(workOf(slices.DeleteFunc(slices.Clone(r.steps), func(s trace.Step) bool { return !s.Touches(name) })), to.Commit)
			switch committed := to.File(name); {
			case alike(mine, committed):
				mine = committed
			case held.added > 0 && held.enough() && !start.Equal(committed):
				r.others = append(r.others, patch.Change{Path: name, Old: mine, New: committed})
			default:
				names = append(names, name)
			}
			r.files.Set(name, mine)
		}
	}
	return names
}

// mentions reports whether code that the steps changed names a file.
func (r *result) mentions(name string) bool {
	for other := range r.own.changed {
		if other != name && plain.IsCode(other) && strings.Contains(textOf(r.redone.files.File(other)), path.Base(name)) {
			return true
		}
	}
	return false
}

// uses reports whether the steps' changes to other files would not work without this one.
func (r *result) uses(c patch.Change) bool {
	rest := slices.DeleteFunc(r.Start.Changes(r.redone.files), func(other patch.Change) bool { return other.Path == c.Path })
	return needs(rest, linkOf(rest...), c, linkOf(c))
}

var (
	generatedName = regexp.MustCompile(`(?i)(?:^|[/._-])(?:testdata|golden|snap|__snapshots__|gen|generated|pb|dist|vendor|migrations)(?:$|[/._-])`)
	generatedMark = regexp.MustCompile(`(?im)^\W*(?:(?:this )?(?:code|file)\b.{0,20})?(?:auto-?|automatically )?generated\b|do not edit`)
)

// generated reports whether a file looks like a tool's output.
func generated(c patch.Change) bool {
	const header = 500 // bytes
	text := textOf(cmp.Or(c.New, c.Old))
	return generatedName.MatchString(c.Path) || lockFile.MatchString(c.Path) || generatedMark.MatchString(text[:min(len(text), header)])
}

func pathsOf(changes []patch.Change) (paths []string) {
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	return paths
}
