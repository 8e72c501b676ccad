package importer

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"replaybench/fixtures"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/testkit/testenv"
)

// These tests measure the importer on public repositories that publish their
// sessions as full.jsonl files on a branch. The importer is given only those files.
const publishedBranch = "entire/checkpoints/v1"

// onPublicClones measures each clone that REPLAYBENCH_TEST_CLONE lists, as PATH lists folders.
func onPublicClones(t *testing.T, measure func(*testing.T, *history.History)) {
	t.Helper()
	dirs := filepath.SplitList(os.Getenv("REPLAYBENCH_TEST_CLONE"))
	if len(dirs) == 0 {
		t.Skip("needs REPLAYBENCH_TEST_CLONE")
	}
	for _, dir := range dirs {
		t.Run(dir, func(t *testing.T) {
			repo, err := git.Open(dir)
			must(t, err)
			h, err := history.Load(repo)
			must(t, err)
			defer h.Close()
			measure(t, h)
		})
	}
}

func importUntried(t *testing.T, h *history.History, path string) Report {
	t.Helper()
	// The commit that Codex records is part of the truth here, so the importer must not see it.
	must(t, os.WriteFile(path, []byte(strings.ReplaceAll(testenv.Read(t, path), `"commit_hash"`, `"hidden"`)), 0o600))
	report, err := Import(t.Context(), Options{Sessions: []string{path}, Repo: h.Repo.Root(), Out: t.TempDir(), NoVerify: true})
	must(t, err)
	return report
}

func TestMeasurePublished(t *testing.T) { onPublicClones(t, measurePublished) }

func measurePublished(t *testing.T, h *history.History) {
	t.Helper()
	var changing, yielding, cases, verified int
	var score linkScore
	for _, p := range publishedSessions(t, h) {
		if !slices.ContainsFunc(p.trace.Turns, trace.Turn.Changes) {
			continue
		}
		report := importUntried(t, h, p.log)
		changing, yielding, cases = changing+1, yielding+count(len(report.Cases) > 0), cases+len(report.Cases)
		for _, c := range report.Cases {
			verified += count(c.Tree == fixtures.Verified)
			score.add(t, h, p, c)
		}
	}
	t.Logf("%d sessions change files, %d yield a case; %d cases, %d verified", changing, yielding, cases, verified)
	t.Logf("%d cases have a linked commit: %d start from the right files, %d at its very parent, and %d take their result from a linked commit",
		score.known, score.rightStart, score.sameCommit, score.rightResult)
	if 10*yielding < 7*changing {
		t.Error("under 70% of the sessions that change files yield a case")
	}
	if 10*score.rightStart < 9*score.known {
		t.Error("under 90% of the starts are right")
	}
}

// A linkScore compares cases with the commits that their sessions are linked to.
type linkScore struct{ known, rightStart, sameCommit, rightResult int }

func (s *linkScore) add(t *testing.T, h *history.History, p published, c Case) {
	t.Helper()
	f, err := fixtures.Load(c.Dir)
	must(t, err)
	touched, err := patch.Paths(f.Final.Diff)
	must(t, err)
	bases := p.trueBases(h, c, touched)
	if len(bases) == 0 {
		return
	}
	// The links do not tell of uncommitted changes, so it is the commit that is judged.
	right := slices.ContainsFunc(bases, func(base string) bool {
		return !slices.ContainsFunc(touched, func(path string) bool { return h.Entry(c.StartCommit, path) != h.Entry(base, path) })
	})
	linked := slices.ContainsFunc(p.commits, func(l *git.Commit) bool { return l.ID == c.ResultCommit })
	s.known, s.rightStart = s.known+1, s.rightStart+count(right)
	s.sameCommit, s.rightResult = s.sameCommit+count(slices.Contains(bases, c.StartCommit)), s.rightResult+count(linked)
	where := fmt.Sprintf("%.13s, turns %d-%d", filepath.Base(p.log), c.FirstTurn, c.LastTurn)
	if !right {
		t.Logf("%s: starts at %.7s, not %.7s", where, c.StartCommit, bases)
	}
	if !linked {
		t.Logf("%s: the result %.7q is no linked commit", where, c.ResultCommit)
	}
	if !right && c.Tree == fixtures.Verified {
		t.Errorf("%s: a wrong start is marked verified", where)
	}
}

type trueSession struct {
	Commit   string `json:"ref_commit"`
	Path     string `json:"transcript_path"`
	Segments []struct {
		// Turns count from 0 here.
		First  int `json:"first_turn"`
		Last   int `json:"last_turn"`
		Base   string
		Result string
	}
}

func TestMeasureStarts(t *testing.T) { onPublicClones(t, measureStarts) }

func measureStarts(t *testing.T, h *history.History) {
	t.Helper()
	var truth []trueSession
	must(t, json.Unmarshal([]byte(testenv.Read(t, testenv.Data(t, "git-sync-truth.json"))), &truth))
	if _, err := h.Repo.Resolve(truth[0].Commit); err != nil {
		t.Skip("needs a clone of entireio/git-sync")
	}
	var known, imported, right, sameCommit, verified int
	for _, session := range truth {
		file, err := h.Repo.File(session.Commit, session.Path)
		must(t, err)
		path := filepath.Join(t.TempDir(), "session.jsonl")
		must(t, os.WriteFile(path, file.Data, 0o600))
		report, results := importUntried(t, h, path), map[string]bool{}
		for _, segment := range session.Segments {
			results[segment.Result] = segment.Result != ""
		}
		for _, segment := range session.Segments {
			if segment.Base == "" {
				continue
			}
			known++
			where := fmt.Sprintf("%s, turns %d-%d", session.Path, segment.First+1, segment.Last+1)
			// The truth counts some turns otherwise, so their numbers only decide where no commit does.
			at := slices.IndexFunc(report.Cases, func(c Case) bool { return c.ResultCommit == segment.Result })
			if at < 0 {
				at = slices.IndexFunc(report.Cases, func(c Case) bool {
					return c.FirstTurn <= segment.Last+1 && c.LastTurn > segment.First && !results[c.ResultCommit]
				})
			}
			if at < 0 {
				t.Logf("%s: not imported: %v", where, report.Skipped)
				continue
			}
			c := report.Cases[at]
			wrong := wrongAtStart(t, h, c, segment.Base)
			imported, right = imported+1, right+count(wrong == nil)
			sameCommit, verified = sameCommit+count(c.StartCommit == segment.Base), verified+count(c.Tree == fixtures.Verified)
			if wrong != nil {
				t.Logf("%s: turns %d-%d start at %.7s, not %.7s, and differ in %s: %q", where, c.FirstTurn, c.LastTurn, c.StartCommit, segment.Base, strings.Join(wrong, ", "), c.Notes)
			} else if c.StartCommit != segment.Base {
				t.Logf("%s: turns %d-%d start at %.7s, not %.7s, with the same files: %q", where, c.FirstTurn, c.LastTurn, c.StartCommit, segment.Base, c.Notes)
			}
			if f, _ := fixtures.Load(c.Dir); wrong != nil && f.Start.Trust == fixtures.Verified {
				t.Errorf("%s: a wrong start is marked verified", where)
			}
		}
	}
	t.Logf("%d segments, %d imported, %d with the true content, %d at the true commit, %d verified", known, imported, right, sameCommit, verified)
	if 10*right < 9*imported {
		t.Error("under 90% of the starts are right")
	}
}

// wrongAtStart returns the files that a case changes and does not start with as base has them.
func wrongAtStart(t *testing.T, h *history.History, c Case, base string) (wrong []string) {
	t.Helper()
	f, err := fixtures.Load(c.Dir)
	must(t, err)
	start, err := h.Tree(f.Base).Apply(f.Start.Diff)
	must(t, err)
	touched, err := patch.Paths(f.Final.Diff)
	must(t, err)
	for _, path := range touched {
		if !start.File(path).Equal(h.File(base, path)) {
			wrong = append(wrong, path)
		}
	}
	return wrong
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
