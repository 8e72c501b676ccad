package trace

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"replaybench/fixtures/session"
	"replaybench/internal/disk"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/toolcall"
	"replaybench/internal/toolcall/shell"
)

// unknownDir stands for the folder of a session that records none.
const unknownDir = "/repo"

// A place is where a session's work trees of the repository lay.
type place struct {
	// roots holds their tops, longest first, since one may lie inside another.
	roots   []string
	history *history.History
	// then is the repository at about the session's time.
	then *history.Tree
}

// A usedFile is what a session first showed of a file.
type usedFile struct {
	// edit is the first edit, or nil, and at its time.
	edit *session.Edit
	at   time.Time
	// shown holds texts that the file had at first. A file that the session made has none.
	shown []string
}

// placeOf finds the folders below which the session's files have the names that
// they have in the repository.
func placeOf(calls []toolcall.Call, dir string, h *history.History) *place {
	p := &place{history: h, then: h.Tree(h.Tip)}
	if len(calls) > 0 && !calls[0].Time.IsZero() {
		for c := range h.Before(calls[0].Time) {
			p.then = h.Tree(c.ID)
			break
		}
	}
	p.add(h.WorkTrees()...)
	dir = path.Clean(dir)
	files, dirs := filesOf(calls), []string{dir}
	for _, c := range calls {
		dirs = append(dirs, locate(c, cmp.Or(c.Dir, ".")))
	}
	slices.Sort(dirs)
	dirs = slices.Compact(dirs)
	names := slices.Sorted(maps.Keys(files))
	p.addLinked(slices.Concat(dirs, names))
	if p.rootOf(dir) == "" && !slices.ContainsFunc(names, func(name string) bool { return files[name].edit != nil && p.rootOf(name) != "" }) {
		root := p.likeliestRoot(files, dir)
		p.add(root)
		for _, l := range Layouts(root) {
			if l.Top == root && path.IsAbs(l.Project) {
				p.add(l.Project)
			}
		}
		p.addLinked(slices.Concat(dirs, names))
	}
	p.addCreated(calls)
	for _, name := range names {
		p.addWitnessed(name, files, dirs)
	}
	return p
}

func (p *place) add(roots ...string) {
	p.roots = append(p.roots, roots...)
	slices.SortFunc(p.roots, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	p.roots = slices.Compact(p.roots)
}

// rootOf returns the top of the work tree that holds a path, or "".
func (p *place) rootOf(absolute string) string {
	if i := slices.IndexFunc(p.roots, func(root string) bool { return disk.Within(absolute, root) }); i >= 0 {
		return p.roots[i]
	}
	return ""
}

// inside returns an absolute path from the top of its work tree, unless git would not track it.
func (p *place) inside(absolute string) (name string, ok bool) {
	root := p.rootOf(absolute)
	if root == "" {
		return "", false
	} else if absolute == root {
		return ".", true
	}
	name = below(root, absolute)
	return name, patch.CheckPath(name) == nil && !p.then.Ignores(name)
}

func below(root, file string) string { return strings.TrimPrefix(file[len(root):], "/") }

func (p *place) exists(name string) bool {
	return p.history.Entry(p.history.Tip, name).Mode != 0 || p.history.Entry(p.then.Commit, name).Mode != 0
}

// likeliestRoot lets the files vote on where a clone lay that is not on this machine.
func (p *place) likeliestRoot(files map[string]usedFile, dir string) string {
	near := func(root string) bool { return disk.Within(dir, root) || disk.Within(root, dir) }
	votes := map[string]int{dir: 0}
	for file, used := range files {
		for root := path.Dir(file); root != "/" && root != "."; root = path.Dir(root) {
			// Away from where the session ran, only edits tell of a work tree.
			if used.edit == nil && !disk.Within(dir, root) {
				continue
			}
			name, weight := below(root, file), 2
			if used.edit != nil {
				weight = 20
			}
			// A project that merely shares a README.md with ours must not take its place.
			if near(root) {
				weight *= 2
			}
			switch made := len(used.shown) == 0; {
			case p.exists(name) && (!made || p.history.Entry(p.then.Commit, name).Mode == 0):
				votes[root] += weight * (2 + strings.Count(name, "/"))
			case p.exists(name), p.exists(path.Dir(name)), root == dir:
				votes[root] += weight
			}
		}
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return cmp.Or(votes[a]-votes[b], len(b)-len(a)) })
}

// addLinked adds the work trees that these paths lie in, where their layout ties them to a known one.
func (p *place) addLinked(paths []string) {
	for _, file := range paths {
		for _, l := range Layouts(file) {
			outer := p.rootOf(l.Top)
			// In a manager's folder, a second level may be a folder of the work tree itself.
			nested := outer != "" && (outer != l.Project || p.exists(path.Dir(below(outer, l.Top))))
			if !nested && slices.ContainsFunc(p.roots, l.Of) {
				p.add(l.Top)
			}
		}
	}
}

var enteredWorkTree = regexp.MustCompile(`(?i)worktree at ((?:/|[a-z]:)\S*[^\s.])`)

// addCreated adds the work trees that the agent made of a known one.
func (p *place) addCreated(calls []toolcall.Call) {
	for _, c := range calls {
		dir := locate(c, cmp.Or(c.Dir, "."))
		if strings.EqualFold(c.Tool, "EnterWorktree") && p.rootOf(dir) != "" {
			if match := enteredWorkTree.FindStringSubmatch(c.Output); match != nil {
				p.add(locate(c, match[1]))
			}
		}
		if !strings.Contains(c.Command, "worktree add") {
			continue
		}
		for _, command := range shell.Parse(c.Command, dir) {
			if root := command.AddsWorkTree(); root != "" && p.rootOf(command.GitDir()) != "" {
				p.add(root)
			}
		}
	}
}

// addWitnessed adds the work tree of a file that the known ones do not explain. Another project
// may have files of the same names, so a commit must hold the edit, or else the session must have
// run there and found the repository's text.
func (p *place) addWitnessed(file string, files map[string]usedFile, dirs []string) {
	used, outer := files[file], p.rootOf(file)
	if outer != "" && p.exists(path.Dir(below(outer, file))) || outer == path.Dir(file) {
		return
	}
	var roots []string
	for root := path.Dir(file); len(root) > max(1, len(outer)); root = path.Dir(root) {
		if p.exists(below(root, file)) && !slices.ContainsFunc(p.roots, func(known string) bool { return disk.Within(known, root) }) {
			roots = append(roots, root)
		}
	}
	for _, root := range slices.Backward(roots) {
		ranThere := slices.ContainsFunc(dirs, func(dir string) bool { return disk.Within(dir, root) })
		if ranThere && p.agrees(root, files) || used.edit != nil && committed(p.history, below(root, file), used.edit, used.at) &&
			(outer == "" || !committed(p.history, below(outer, file), used.edit, used.at)) {
			p.add(root)
			return
		}
	}
}

// agrees reports whether most of what the session saw below a folder is in the repository.
func (p *place) agrees(root string, files map[string]usedFile) bool {
	balance := 0
	for file, used := range files {
		if disk.Within(file, root) {
			balance += agreement(p.then, below(root, file), used.shown)
		}
	}
	return balance > 0
}

// filesOf returns the files that calls read or edit.
func filesOf(calls []toolcall.Call) map[string]usedFile {
	files := map[string]usedFile{}
	for _, c := range calls {
		if c.View != nil {
			if _, seen := files[locate(c, c.View.Path)]; !seen {
				files[locate(c, c.View.Path)] = usedFile{shown: []string{c.View.Text}}
			}
		}
		for i, e := range c.Edits {
			used, seen := files[locate(c, e.Path)]
			if shown := shownBy(&e); used.edit == nil && (!seen || len(shown) > 0) {
				used.shown = shown
			}
			if used.edit == nil {
				used.edit, used.at = &c.Edits[i], c.Time
				files[locate(c, e.Path)] = used
			}
		}
	}
	delete(files, "")
	return files
}

func locate(c toolcall.Call, name string) string {
	if drive.MatchString(c.Home) {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	return shell.Resolve(slashed(c.Home), slashed(name))
}
