package importer

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"replaybench/fixtures/formats"
	"replaybench/internal/git"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/testkit/testenv"
)

// A published is a session of a public repository, with what is published beside it.
type published struct {
	log   string
	trace *trace.Trace
	// commits are those whose trailer names a checkpoint of the session, oldest first.
	commits []*git.Commit
	// head is the commit that Codex recorded at the start, or "".
	head string
}

// publishedSessions saves the longest copy of each log: a session is stored again at each commit.
func publishedSessions(t *testing.T, h *history.History) (sessions []published) {
	t.Helper()
	stored, err := h.Repo.Snapshot(publishedBranch)
	must(t, err)
	dir, linked := t.TempDir(), linkedCommits(t, h)
	longest, commits := map[string]int{}, map[string][]*git.Commit{}
	for _, entry := range stored.Files {
		if path.Base(entry.Path) != "full.jsonl" {
			continue
		}
		about, err := h.Repo.File(publishedBranch, path.Join(path.Dir(entry.Path), "metadata.json"))
		if err != nil || about == nil {
			continue
		}
		id := filepath.Base(gjson.GetBytes(about.Data, "session_id").Str)
		commits[id] = append(commits[id], linked[gjson.GetBytes(about.Data, "checkpoint_id").Str]...)
		// A partial clone lacks the largest.
		if file, err := h.Repo.File(publishedBranch, entry.Path); err == nil && len(file.Data) > longest[id] {
			longest[id] = len(file.Data)
			must(t, os.WriteFile(filepath.Join(dir, id+".jsonl"), file.Data, 0o600))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(longest)) {
		log := filepath.Join(dir, id+".jsonl")
		if s, err := formats.Read(log); err == nil && !s.Delegated {
			slices.SortStableFunc(commits[id], func(a, b *git.Commit) int { return a.Authored.Compare(b.Authored) })
			sessions = append(sessions, published{log, trace.Of(s, h), commits[id], s.Commit})
		}
	}
	return sessions
}

// linkedCommits returns the commits that name each checkpoint. A rebase makes several.
func linkedCommits(t *testing.T, h *history.History) map[string][]*git.Commit {
	t.Helper()
	linked := map[string][]*git.Commit{}
	for line := range strings.Lines(testenv.Git(t, h.Repo.Root(), "log", "--all", "--no-merges", "--format=%H %(trailers:key=Entire-Checkpoint,valueonly,separator=%x20)")) {
		fields := strings.Fields(line)
		for _, checkpoint := range fields[1:] {
			linked[checkpoint] = append(linked[checkpoint], h.Commit(fields[0]))
		}
	}
	return linked
}

// trueBases returns the parent of the first linked commit that changes a case's files after its
// first edit, and of that commit's copies. For a session's first change, Codex's record counts too.
func (p published) trueBases(h *history.History, c Case, touched []string) (bases []string) {
	began := p.trace.Turn(c.FirstTurn).Start
	steps := p.trace.Steps(c.FirstTurn, c.LastTurn)
	if at := slices.IndexFunc(steps, trace.Step.Changes); at >= 0 && !steps[at].Time.IsZero() {
		began = steps[at].Time
	}
	changes := func(c *git.Commit) bool {
		return slices.ContainsFunc(touched, func(path string) bool { return h.Entry(c.ID, path) != h.Entry(history.Parent(c), path) })
	}
	var first *git.Commit
	for _, l := range p.commits {
		if changes(l) && !l.Authored.Before(began.Truncate(time.Second)) && (first == nil || l.Authored.Equal(first.Authored)) {
			first, bases = l, append(bases, history.Parent(l))
		}
	}
	// A commit with no link may have taken the work up first.
	for c := first; c != nil && !c.Authored.Before(began); c = h.Commit(history.Parent(c)) {
		if c != first && changes(c) {
			return nil
		}
	}
	if first != nil && h.Commit(p.head) != nil && !slices.ContainsFunc(p.trace.Turns[:c.FirstTurn-1], trace.Turn.Changes) {
		bases = append(bases, p.head)
	}
	return bases
}
