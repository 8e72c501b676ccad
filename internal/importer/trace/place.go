package trace

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/disk"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/toolcall"
	"replaybench/internal/toolcall/shell"
)

// unknownDir stands for the folder of a session that records none.
const unknownDir = "/repo"

// A place is where a session's clone of the repository lay.
type place struct {
	root string
	// then is the repository at about the session's time.
	then *history.Tree
}

// placeOf finds the folder below which the session's files have the names that
// they have in the repository.
func placeOf(calls []toolcall.Call, dir string, h *history.History) place {
	p := place{root: path.Clean(dir), then: h.Tree(h.Tip)}
	if len(calls) > 0 {
		if i := slices.IndexFunc(h.Commits, func(c *git.Commit) bool { return c.Committed.Before(calls[0].Time) }); i >= 0 {
			p.then = h.Tree(h.Commits[i].ID)
		}
	}
	exists := func(name string) bool {
		return h.Entry(h.Tip, name).Mode != 0 || h.Entry(p.then.Commit, name).Mode != 0
	}
	votes := map[string]int{p.root: 0}
	for _, root := range h.Repo.WorkTrees() {
		if disk.Within(p.root, root) {
			votes[root] = 1
		}
	}
	for file, edited := range filesOf(calls) {
		for root := path.Dir(file); root != "/" && root != "."; root = path.Dir(root) {
			// Away from where the session ran, only edits tell of a second work tree.
			if !edited && !disk.Within(p.root, root) {
				continue
			}
			name, weight := file[len(root)+1:], 2
			if edited {
				weight = 20
			}
			if exists(name) {
				votes[root] += weight * (2 + strings.Count(name, "/"))
			} else if exists(path.Dir(name)) || root == p.root {
				votes[root] += weight
			}
		}
	}
	// A project that merely shares a README.md with ours must not take its place.
	for root := range votes {
		if disk.Within(p.root, root) {
			votes[root] *= 2
		}
	}
	p.root = slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return cmp.Or(votes[a]-votes[b], len(b)-len(a)) })
	return p
}

// filesOf returns the files that calls read or edit, and which they edit.
func filesOf(calls []toolcall.Call) map[string]bool {
	files := map[string]bool{}
	for _, c := range calls {
		if c.View != nil && !files[locate(c, c.View.Path)] {
			files[locate(c, c.View.Path)] = false
		}
		for _, e := range c.Edits {
			files[locate(c, e.Path)] = true
		}
	}
	return files
}

func locate(c toolcall.Call, name string) string {
	return shell.Resolve(slashed(c.Home), slashed(name))
}

// inside returns an absolute path from the root, unless git would not track it.
func (p place) inside(absolute string) (name string, ok bool) {
	if absolute == p.root {
		return ".", true
	}
	name, ok = strings.CutPrefix(absolute, p.root+"/")
	return name, ok && patch.CheckPath(name) == nil && !p.then.Ignores(name)
}

var (
	// scratch matches where agents keep notes and try things out.
	scratch = regexp.MustCompile(`^(?:/private)?/(?:tmp|var|dev)/|/\.[\w-]+/|/Temp/|^$`)
	// head matches git's ways to say which commit is checked out.
	head = regexp.MustCompile(`(?m)\A(?:commit )?([0-9a-f]{7,40})\b|^\[\S+ (?:\(root-commit\) )?([0-9a-f]{7,40})\] |^HEAD is now at ([0-9a-f]{7,40})|^Updating \w+\.\.([0-9a-f]{7,40})`)
)

func (p place) steps(c toolcall.Call) (steps []Step) {
	switch tool := strings.ToLower(c.Tool); {
	case c.Lost:
		return []Step{{Write: &shell.Write{Path: shell.Word{Text: "**"}, Perhaps: true}}}
	case len(c.Edits) > 0:
		return p.edits(c)
	case c.Outcome == session.Succeeded && (strings.Contains(tool, "fetch") || strings.HasPrefix(tool, "mcp__")):
		return []Step{{Role: shell.Consults}}
	case c.View != nil:
		if name, ok := p.inside(locate(c, c.View.Path)); ok {
			view := *c.View
			view.Path = name
			return []Step{{View: &view}}
		} else if !disk.Within(locate(c, c.View.Path), p.root) {
			return []Step{{Outside: locate(c, c.View.Path)}}
		} else if patch.CheckPath(name) == nil {
			return []Step{{Ignored: name}}
		}
	case c.Command != "":
		for _, command := range shell.Parse(c.Command, locate(c, cmp.Or(c.Dir, "."))) {
			steps = append(steps, p.command(command, c.Outcome == session.Succeeded)...)
		}
		if len(steps) > 0 && strings.Contains(c.Command, "git ") {
			for _, match := range head.FindAllStringSubmatch(c.Output, 8) {
				steps[len(steps)-1].Head = append(steps[len(steps)-1].Head, cmp.Or(match[1:]...))
			}
		}
	}
	return steps
}

func (p place) edits(c toolcall.Call) (steps []Step) {
	edits, elsewhere := c.EditsIn(func(name string) (string, bool) { return p.inside(locate(c, name)) })
	for i := range edits {
		steps = append(steps, Step{Edit: &edits[i]})
	}
	for _, name := range elsewhere {
		if absolute := locate(c, name); !disk.Within(absolute, p.root) && !scratch.MatchString(absolute) {
			steps = append(steps, Step{Foreign: absolute})
		}
	}
	return steps
}

func (p place) command(c shell.Command, succeeded bool) (steps []Step) {
	for _, w := range c.Writes() {
		name, ok := p.inside(shell.Resolve(c.Dir, slashed(w.Path.Text)))
		to, toInside := p.inside(shell.Resolve(c.Dir, w.MovesTo))
		known := succeeded && c.Certain && w.Path.Exact
		switch {
		case w.MovesTo != "" && toInside && ok && known:
			w.MovesTo = to
		case w.MovesTo != "":
			if toInside {
				steps = append(steps, Step{Write: &shell.Write{Path: shell.Word{Text: to, Exact: true}}})
			}
			w = shell.Write{Path: w.Path, Removes: known}
		case !known:
			w.Change, w.Removes = nil, false
		}
		// A path that starts with a variable is most often a temporary one.
		w.Perhaps = w.Perhaps || strings.HasPrefix(w.Path.Text, "**") && (c.Output != nil || c.Program() != "sed" && c.Program() != "perl")
		if w.Path.Text = name; ok {
			step := Step{Write: &w}
			if from := cmp.Or(shell.Resolve(c.Dir, w.CopyOf), w.CopyOf); w.CopyOf != "" && succeeded && !disk.Within(from, p.root) && !scratch.MatchString(from) {
				step.Outside = from
			}
			steps = append(steps, step)
		}
	}
	var ok bool
	if c.Dir, ok = p.inside(c.Dir); ok && (c.Program() != "git" || !p.elsewhere(c)) {
		steps = append(steps, Step{Command: &c, Role: c.Role()})
	}
	return steps
}

// elsewhere reports whether git was told to work in another repository.
func (p place) elsewhere(git shell.Command) bool {
	args := git.Texts()
	return len(args) > 2 && args[1] == "-C" && !disk.Within(shell.Resolve(path.Join(p.root, git.Dir), args[2]), p.root)
}
