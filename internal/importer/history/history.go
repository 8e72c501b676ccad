// Package history answers an importer's questions about a repository's past:
// which commits there are, and what a path held in each.
package history

import (
	"regexp"
	"slices"
	"sync"

	"replaybench/internal/git"
	"replaybench/internal/git/gitignore"
)

// mostCommits bounds time and memory in a very old repository.
const mostCommits = 200_000

// A History is a repository's commits. It is not safe for concurrent use.
//
// Its methods return no error. An object that cannot be read counts as absent,
// and Err reports it afterwards.
type History struct {
	Repo *git.Repo
	// Commits holds those that share history with the default branch, newest first.
	Commits []*git.Commit
	// Tip is the newest commit of the default branch, or "" if there is none.
	Tip string

	byID map[string]*git.Commit
	// anchors gives each commit's newest ancestor on the default branch.
	anchors map[string]string
	// ignoredHere holds the ignore rules of the checkout and of its user.
	ignoredHere *gitignore.Matcher
	objects     *git.Stream
	err         error
	cache
	timeline

	// These ask git once, when first needed.
	workTrees func() []string
	branches  func() map[string]string
	autoCRLF  func() bool
}

var stashSubject = regexp.MustCompile(`^(?:WIP on|On|index on|untracked files on) [^ :]+: `)

// Load reads the commits of all refs and reflogs. The caller closes the history.
func Load(repo *git.Repo) (*History, error) {
	log, err := repo.Log(mostCommits)
	if err != nil {
		return nil, err
	}
	h := &History{Repo: repo, byID: map[string]*git.Commit{}, anchors: map[string]string{}, objects: repo.Stream()}
	h.workTrees, h.branches, h.autoCRLF = sync.OnceValue(repo.WorkTrees), sync.OnceValue(repo.Branches), sync.OnceValue(repo.ConvertsLineEnds)
	h.ignoredHere = gitignore.New(func(path string) ([]byte, error) { return repo.IgnoreRules(path), nil })
	h.Forget()
	for _, name := range git.DefaultBranches {
		if h.Tip, _ = repo.Resolve(name); h.Tip != "" {
			h.anchors[h.Tip] = h.Tip
			break
		}
	}
	position := map[string]int{}
	for i := range log {
		c := &log[i]
		h.byID[c.ID], position[c.ID] = c, i
		if h.anchors[c.ID] == c.ID {
			for _, parent := range c.Parents {
				h.anchors[parent] = parent
			}
		}
	}
	for _, c := range slices.Backward(log) {
		for _, parent := range c.Parents {
			if have, other := h.anchors[c.ID], h.anchors[parent]; other != "" && (have == "" || position[other] < position[have]) && have != c.ID {
				h.anchors[c.ID] = other
			}
		}
	}
	for i := range log {
		if h.anchors[log[i].ID] != "" && !stashSubject.MatchString(log[i].Subject) {
			h.Commits = append(h.Commits, &log[i])
		}
	}
	h.index(log)
	return h, nil
}

// Close ends the git process that reads the files.
func (h *History) Close() { h.objects.Close() }

// WorkTrees returns the tops of the checkout and of those linked with it. The list must not be changed.
func (h *History) WorkTrees() []string { return h.workTrees() }

// Branch returns the commits at which a branch stands, here and on origin.
func (h *History) Branch(name string) (tips []string) {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/"} {
		if tip := h.branches()[prefix+name]; tip != "" {
			tips = append(tips, tip)
		}
	}
	return tips
}

// Parent returns a commit's first parent, or "" for the empty tree.
func Parent(c *git.Commit) string {
	if len(c.Parents) == 0 {
		return ""
	}
	return c.Parents[0]
}

// Anchor returns the commit itself if it is on the default branch, or else its
// newest ancestor there, or "" if it has none.
func (h *History) Anchor(id string) string { return h.anchors[id] }
