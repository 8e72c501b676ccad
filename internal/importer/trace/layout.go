package trace

import (
	"path"
	"regexp"
)

// A Layout is a linked work tree, as far as its path tells.
type Layout struct {
	Top string
	// Project is the path of the main checkout, or in a manager's folder only its name.
	Project string
}

// layouts match the places where agents, editors and their managers put work trees.
var layouts = []*regexp.Regexp{
	regexp.MustCompile(`^(.+?)/(?:\.(?:claude|gemini)/worktrees|\.worktrees|\.conductor)/[^/]+`),
	regexp.MustCompile(`^(.+?[^/])[._-]worktrees/[^/]+`),
	regexp.MustCompile(`^.*/\.codex/worktrees/[^/]+/([^/]+)`),
	regexp.MustCompile(`^.*/(?:conductor/workspaces|\.worktrees|\.[\w-]+/work(?:trees|spaces))/([^/]+)/[^/]+`),
}

// Layouts returns the ways in which a path may lie in a linked work tree.
func Layouts(file string) (found []Layout) {
	for _, layout := range layouts {
		if match := layout.FindStringSubmatch(file); match != nil {
			found = append(found, Layout{match[0], match[1]})
		}
	}
	return found
}

// Of reports whether the work tree is linked with the checkout at root.
func (l Layout) Of(root string) bool { return l.Project == root || l.Project == path.Base(root) }
