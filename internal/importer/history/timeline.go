package history

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"time"

	"replaybench/internal/git"
)

// A timeline finds commits by time or id without going through all of them.
type timeline struct {
	// byTime is in the order of committing, byAuthoring in that of authoring, and sorted in that of ids.
	byTime, byAuthoring, sorted []*git.Commit
	jumps                       map[*git.Commit]jump
}

// A jump leads from a commit to an ancestor along first parents. Jumps grow as the
// digits of a skew binary number do, so any ancestor is a few of them away.
type jump struct {
	to     *git.Commit
	length int
	// oldest is the earliest time of the commits that it leaves behind, its own included.
	oldest time.Time
}

func (h *History) index(log []git.Commit) {
	oldestFirst := slices.Clone(h.Commits)
	slices.Reverse(oldestFirst)
	by := func(order func(a, b *git.Commit) int) []*git.Commit {
		return slices.SortedStableFunc(slices.Values(oldestFirst), order)
	}
	h.byTime = by(func(a, b *git.Commit) int { return a.Committed.Compare(b.Committed) })
	h.byAuthoring = by(func(a, b *git.Commit) int { return a.Authored.Compare(b.Authored) })
	h.sorted = by(func(a, b *git.Commit) int { return strings.Compare(a.ID, b.ID) })
	h.jumps = make(map[*git.Commit]jump, len(log))
	for i := range slices.Backward(log) {
		c := &log[i]
		next := jump{h.byID[Parent(c)], 1, c.Committed}
		first := h.jumps[next.to]
		if second := h.jumps[first.to]; first.length > 0 && first.length == second.length {
			next = jump{second.to, 2*first.length + 1, slices.MinFunc([]time.Time{c.Committed, first.oldest, second.oldest}, time.Time.Compare)}
		}
		h.jumps[c] = next
	}
}

// Commit returns the commit that a full or abbreviated id names, or nil.
func (h *History) Commit(id string) *git.Commit {
	const shortest, full = 7, 40
	if len(id) < shortest || len(id) == full {
		return h.byID[id]
	}
	if i := sort.Search(len(h.sorted), func(i int) bool { return h.sorted[i].ID >= id }); i < len(h.sorted) && strings.HasPrefix(h.sorted[i].ID, id) {
		return h.sorted[i]
	}
	return nil
}

// Before yields the commits that were made ahead of a time, newest first. With the zero time it yields all.
func (h *History) Before(t time.Time) iter.Seq[*git.Commit] {
	n := sort.Search(len(h.byTime), func(i int) bool { return !t.IsZero() && !h.byTime[i].Committed.Before(t) })
	return func(yield func(*git.Commit) bool) {
		for _, c := range slices.Backward(h.byTime[:n]) {
			if !yield(c) {
				return
			}
		}
	}
}

// During yields the commits that were begun by the deadline and finished since a time. First come
// those finished by the deadline, oldest first, and then those that were amended or rebased later.
func (h *History) During(since, deadline time.Time) iter.Seq[*git.Commit] {
	// longestOpen is how long a commit may have been amended ahead of since.
	const longestOpen = 14 * 24 * time.Hour
	return func(yield func(*git.Commit) bool) {
		from := sort.Search(len(h.byTime), func(i int) bool { return !h.byTime[i].Committed.Before(since) })
		for _, c := range h.byTime[from:] {
			if c.Committed.After(deadline) {
				break
			} else if !yield(c) {
				return
			}
		}
		from = sort.Search(len(h.byAuthoring), func(i int) bool { return h.byAuthoring[i].Authored.After(since.Add(-longestOpen)) })
		var later []*git.Commit
		for _, c := range h.byAuthoring[from:] {
			if c.Authored.After(deadline) {
				break
			} else if c.Committed.After(deadline) && !c.Committed.Before(since) {
				later = append(later, c)
			}
		}
		slices.SortStableFunc(later, func(a, b *git.Commit) int { return a.Committed.Compare(b.Committed) })
		slices.Values(later)(yield)
	}
}

// Newest follows first parents from tip, and returns the first commit that was made
// ahead of a time, or "". With the zero time that is tip.
func (h *History) Newest(tip string, before time.Time) string {
	for c := h.byID[tip]; c != nil; {
		switch next := h.jumps[c]; {
		case before.IsZero() || c.Committed.Before(before):
			return c.ID
		case next.oldest.Before(before):
			c = h.byID[Parent(c)]
		default:
			c = next.to
		}
	}
	return ""
}
