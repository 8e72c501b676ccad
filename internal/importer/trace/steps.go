package trace

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
	"replaybench/internal/git/patch"
	"replaybench/internal/toolcall"
	"replaybench/internal/toolcall/shell"
)

var (
	// scratch matches where agents keep notes and try things out.
	scratch = regexp.MustCompile(`^(?:/private)?/(?:tmp|var|dev)/|/\.[\w-]+/|/Temp/|^$`)
	// onlyReads matches the built-in sub-agents that have no tool to edit with.
	onlyReads = regexp.MustCompile(`(?i)^(?:explore|plan)$`)
	// head matches git's ways to say which commit is checked out.
	head = regexp.MustCompile(`(?m)\A(?:commit )?([0-9a-f]{7,40})\b|^\[\S+ (?:\(root-commit\) )?([0-9a-f]{7,40})\] |^HEAD is now at ([0-9a-f]{7,40})|^Updating \w+\.\.([0-9a-f]{7,40})`)
)

// Censored stands in a published log for whatever looked like a secret.
const Censored = "REDACTED"

func (p *place) steps(c toolcall.Call) (steps []Step) {
	switch tool := strings.ToLower(c.Tool); {
	case c.Lost && onlyReads.MatchString(gjson.GetBytes(c.Args, "subagent_type").Str):
	case c.Lost:
		return []Step{{Write: &shell.Write{Path: shell.Word{Text: "**"}, Perhaps: true}, Lost: true}}
	case len(c.Edits) > 0:
		return p.edits(c)
	case c.Outcome == session.Succeeded && (strings.Contains(tool, "fetch") || strings.HasPrefix(tool, "mcp__")):
		return []Step{{Role: shell.Consults}}
	case c.View != nil:
		file := locate(c, c.View.Path)
		if name, ok := p.inside(file); ok {
			view := *c.View
			view.Path = name
			return []Step{{View: &view, WorkTree: p.rootOf(file)}}
		} else if p.rootOf(file) == "" {
			return []Step{{Outside: file}}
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

func (p *place) edits(c toolcall.Call) (steps []Step) {
	var roots []string
	for _, e := range c.Edits {
		if _, ok := p.inside(locate(c, e.Path)); ok {
			roots = append(roots, p.rootOf(locate(c, e.Path)))
		}
	}
	edits, elsewhere := c.EditsIn(func(name string) (string, bool) { return p.inside(locate(c, name)) })
	for i, e := range edits {
		step := Step{Edit: &edits[i], WorkTree: roots[i]}
		if strings.Contains(e.Path, Censored) && !p.exists(e.Path) {
			// The log has lost the file's name, so only a commit can give it.
			step.Edit, step.Write = nil, &shell.Write{Path: shell.Word{Text: "**/*" + path.Ext(e.Path)}, Perhaps: true}
			step.Script = e.New
		}
		steps = append(steps, step)
	}
	for _, name := range elsewhere {
		if absolute := locate(c, name); p.rootOf(absolute) == "" && !scratch.MatchString(absolute) {
			steps = append(steps, Step{Foreign: absolute})
		}
	}
	return steps
}

func (p *place) command(c shell.Command, succeeded bool) (steps []Step) {
	if c.Output == nil {
		c.Dir = c.GitDir()
	}
	c = c.Disambiguated(func(name string) bool {
		name, ok := p.inside(shell.Resolve(c.Dir, name))
		return ok && p.then.File(name) != nil
	})
	for _, w := range c.Writes() {
		file, target := shell.Resolve(c.Dir, slashed(w.Path.Text)), shell.Resolve(c.Dir, w.MovesTo)
		name, ok := p.inside(file)
		to, toInside := p.inside(target)
		known := succeeded && c.Certain && w.Path.Exact
		switch {
		case w.MovesTo != "" && toInside && ok && known:
			w.MovesTo = to
		case w.MovesTo != "":
			if toInside {
				steps = append(steps, Step{Write: &shell.Write{Path: shell.Word{Text: to, Exact: true}}, WorkTree: p.rootOf(target)})
			}
			w = shell.Write{Path: w.Path, Removes: known}
		case !known:
			w.Change, w.Removes, w.Restores = nil, false, false
		}
		// A path that starts with a variable is most often a temporary one.
		w.Perhaps = w.Perhaps || strings.HasPrefix(w.Path.Text, "**") && (c.Output != nil || c.Program() != "sed" && c.Program() != "perl")
		// To remove a work tree's folder is no change to the repository.
		if w.Path.Text = name; ok && (name != "." || c.Program() != "rm") {
			step := Step{Write: &w, WorkTree: p.rootOf(file), Script: c.Script()}
			// Not all that looks like a file's name in a script is one.
			w.Perhaps = w.Perhaps || w.Guessed && !p.exists(name)
			if from := cmp.Or(shell.Resolve(c.Dir, w.CopyOf), w.CopyOf); w.CopyOf != "" && succeeded && p.rootOf(from) == "" && !scratch.MatchString(from) {
				step.Outside = from
			}
			steps = append(steps, step)
		}
	}
	root := p.rootOf(c.Dir)
	var ok bool
	if c.Dir, ok = p.inside(c.Dir); ok {
		steps = append(steps, Step{Command: &c, Role: c.Role(), WorkTree: root})
	}
	return steps
}
