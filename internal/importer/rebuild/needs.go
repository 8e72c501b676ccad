package rebuild

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/check"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/plain"
	"replaybench/internal/importer/trace"
)

// A link is what ties some changes to other files, as far as names tell.
type link struct {
	// declares holds the names that the changes bring in. offers adds those that their files
	// only hand on or had used before, and members holds new fields and the like.
	declares, offers, members plain.Names
	// withdraws holds the names that they no longer declare.
	withdraws plain.Names
	// takesUp and givesUp hold the names that their files begin and cease to use.
	takesUp, givesUp plain.Names
	// uses holds all names that their code does not declare itself.
	uses plain.Names
}

var (
	// passesOn matches a file that hands on what other files declare.
	passesOn = regexp.MustCompile(`(?:^|/)(?:index\.[cm]?[jt]s|__init__\.py|mod\.rs|lib\.rs)$`)
	manifest = regexp.MustCompile(`(?:^|/)(?:package\.json|go\.mod|Cargo\.toml|pyproject\.toml|requirements[\w-]*\.txt)$`)
	lockFile = regexp.MustCompile(`(?:\.lockb?|-lock\.\w+|go\.sum)$`)
	// stemWord matches the end of a file's name without its extension.
	stemWord = regexp.MustCompile(`(\w+)\.\w+$`)
)

func linkOf(changes ...patch.Change) link {
	l := link{
		declares: plain.Names{}, offers: plain.Names{}, members: plain.Names{}, withdraws: plain.Names{},
		takesUp: plain.Names{}, givesUp: plain.Names{}, uses: plain.Names{},
	}
	kept := plain.Names{}
	for _, c := range changes {
		if !plain.IsCode(c.Path) {
			continue
		}
		old, text := textOf(c.Old), textOf(c.New)
		had, has := plain.NamesIn(old), plain.NamesIn(text)
		declared := plain.Declared(text)
		maps.Copy(kept, declared)
		foreign := has.Without(plain.Locals(c.Path, text))
		maps.Copy(l.uses, foreign)
		maps.Copy(l.takesUp, foreign.Without(had).Without(declared))
		maps.Copy(l.givesUp, had.Without(has))
		maps.Copy(l.declares, declared.Without(had))
		maps.Copy(l.withdraws, plain.Declared(old).Without(has))
		maps.Copy(l.offers, declared.Without(plain.Declared(old)))
		if !check.IsTestFile(c.Path) {
			maps.Copy(l.members, plain.Members(addedLines(old, text)))
		}
		if passesOn.MatchString(c.Path) {
			maps.Copy(l.offers, has.Without(had))
		}
		if stem := stemWord.FindStringSubmatch(c.Path); stem != nil && c.New == nil {
			l.withdraws[stem[1]] = true
		}
	}
	l.withdraws, l.uses = l.withdraws.Without(kept), l.uses.Without(kept)
	return l
}

// addedLines returns the lines that a text has more often than an older one.
func addedLines(old, text string) string {
	had := map[string]int{}
	for line := range strings.Lines(old) {
		had[line]++
	}
	var added strings.Builder
	for line := range strings.Lines(text) {
		if had[line]--; had[line] < 0 {
			added.WriteString(line)
		}
	}
	return added.String()
}

// carry moves into the start, and so the result, the others' changes that the case's files need. They
// were there uncommitted, as all their code was if the start is known to be dirty. A change that
// builds on the session's work came later. If that is needed too, there is no case.
func (r *result) carry(b *builder) {
	if len(r.others) == 0 {
		return
	}
	links := map[string]link{}
	for _, o := range r.others {
		links[o.Path] = linkOf(o)
	}
	later, dirty := r.later(links), r.commits != nil && len(b.history.Tree(r.Start.Commit).Changes(r.Start.Tree)) > 0
	for carried := true; carried && r.Skip == ""; {
		carried = false
		changes := b.history.Tree(r.Start.Commit).Changes(r.files)
		have := linkOf(changes...)
		if r.commits == nil {
			// These changes may be much later ones, so only what is new in the case's files counts.
			have.uses = have.takesUp
		}
		changesTests := slices.ContainsFunc(changes, func(c patch.Change) bool { return check.IsTestFile(c.Path) })
		r.others = slices.DeleteFunc(r.others, func(o patch.Change) bool {
			needed := needs(changes, have, o, links[o.Path]) || r.commits != nil && links[o.Path].members.Meets(have.uses) ||
				dirty && plain.IsCode(o.Path) && !r.readWithout(o)
			// Only a test can need a test, and one that was written afterwards gives the answer away.
			if check.IsTestFile(o.Path) && !changesTests {
				needed = strands(have, links[o.Path])
			}
			switch {
			case !later[o.Path] && (needed || r.leftByPrevious(b, o)) && r.moveToStart(o):
				carried = true
				return true
			case !r.own.changed[o.Path] && links[o.Path].declares.Meets(have.takesUp), strands(have, links[o.Path]):
				r.Skip = cmp.Or(r.Skip, inseparable(o.Path))
			}
			return false
		})
	}
}

// readWithout reports whether the agent's last read of a file that it leaves alone lacks a change.
func (r *result) readWithout(c patch.Change) bool {
	for _, step := range slices.Backward(r.steps) {
		if v := step.View; v != nil && v.Path == c.Path && !r.own.changed[c.Path] {
			return shows(v, textOf(c.Old)) && !shows(v, textOf(c.New))
		}
	}
	return false
}

// later names the others' changes that use what the session brought in, or what one of them did.
func (r *result) later(links map[string]link) map[string]bool {
	later, brought := map[string]bool{}, linkOf(r.Start.Changes(r.files)...).declares
	for n := -1; n < len(later); {
		n = len(later)
		for name, l := range links {
			if l.takesUp.Meets(brought) {
				later[name] = true
				maps.Copy(brought, l.declares)
			}
		}
	}
	return later
}

// strands reports whether a file would use a name that is gone, but for a change to it.
func strands(have, change link) bool { return change.givesUp.Meets(have.withdraws) }

// needs reports whether some changes would not work without another.
func needs(changes []patch.Change, have link, other patch.Change, l link) bool {
	switch {
	case l.offers.Meets(have.uses), strands(have, l):
		return true
	case lockFile.MatchString(other.Path):
		return slices.ContainsFunc(changes, func(c patch.Change) bool {
			return manifest.MatchString(c.Path) && path.Dir(c.Path) == path.Dir(other.Path)
		})
	}
	var packages plain.Names
	if manifest.MatchString(other.Path) {
		packages = plain.NamesIn(textOf(other.New)).Without(plain.NamesIn(textOf(other.Old)))
	}
	// Code names a module without its extension, and any other file with it.
	name := path.Base(other.Path)
	module := strings.TrimSuffix(name, path.Ext(name))
	return slices.ContainsFunc(changes, func(c patch.Change) bool {
		if !plain.IsCode(c.Path) {
			return false
		}
		text := textOf(c.New)
		imported := plain.Parse(text).Imported()
		return packages.Meets(imported) ||
			other.Old == nil && (strings.Contains(text, name) || plain.IsCode(name) && len(plain.NamesIn(module).Without(imported)) == 0)
	})
}

// leftByPrevious reports whether the session's previous segment made a change and left it uncommitted.
func (r *result) leftByPrevious(b *builder, c patch.Change) bool {
	p := b.previous
	return p != nil && p.Final.Known() && p.Final.File(c.Path).Equal(c.New) && !p.Start.File(c.Path).Equal(c.New)
}

// moveToStart makes a change a part of the start. In a file that the session edits too, its edits are taken back.
func (r *result) moveToStart(c patch.Change) bool {
	start := r.Start.Clone()
	if old := start.File(c.Path); !r.own.changed[c.Path] {
		start.Set(c.Path, c.New)
	} else {
		text, ok := undone(textOf(c.New), textOf(old), r.steps, c.Path)
		if !ok {
			text, ok = withoutOwn(textOf(old), textOf(c.Old), textOf(c.New))
		}
		if !ok || old == nil || c.New == nil {
			return false
		}
		checkout{Tree: start}.put(c.Path, text)
	}
	r.Start = Files{start, trust(false)}
	r.files.Set(c.Path, c.New)
	return true
}

// nextCommit returns what the first commit on top of the start does to files that the steps leave
// alone. Where no commit holds the work, that is the only record of what lay uncommitted beside it.
func (r *result) nextCommit(b *builder) []patch.Change {
	const mostTried = 20
	_, end := b.span(r.First, r.Last)
	tried := 0
	for next := range b.history.During(end, end.Add(trace.LongestWait)) {
		if tried++; tried > mostTried {
			break
		}
		if history.Parent(next) == r.Start.Commit && len(next.Parents) == 1 {
			r.carriedFrom = next.ID
			changes := b.history.Tree(r.Start.Commit).Changes(b.history.Tree(next.ID))
			return slices.DeleteFunc(changes, func(c patch.Change) bool { return r.own.changed[c.Path] || !r.Start.File(c.Path).Equal(c.Old) })
		}
	}
	return nil
}
