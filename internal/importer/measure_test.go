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
	"replaybench/fixtures/formats"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/history"
	"replaybench/internal/importer/trace"
	"replaybench/internal/testkit/testenv"
)

// These tests measure the importer on a public repository that publishes its
// sessions as full.jsonl files on a branch. Only those files are read from there.
const publishedBranch = "entire/checkpoints/v1"

func publicClone(t *testing.T) *history.History {
	t.Helper()
	dir := os.Getenv("REPLAYBENCH_TEST_CLONE")
	if dir == "" {
		t.Skip("needs REPLAYBENCH_TEST_CLONE")
	}
	repo, err := git.Open(dir)
	must(t, err)
	h, err := history.Load(repo)
	must(t, err)
	return h
}

func importUntried(t *testing.T, h *history.History, path string, perSession int) Report {
	t.Helper()
	report, err := Import(t.Context(), Options{Sessions: []string{path}, Repo: h.Repo.Root(), Out: t.TempDir(), NoVerify: true, PerSession: perSession})
	must(t, err)
	return report
}

func TestMeasureYield(t *testing.T) {
	h, dir := publicClone(t), t.TempDir()
	stored, err := h.Repo.Snapshot(publishedBranch)
	must(t, err)
	// A session is stored again at each commit, and its longest copy is whole.
	longest, changing := map[string]int{}, map[string]bool{}
	for _, entry := range stored.Files {
		if filepath.Base(entry.Path) != "full.jsonl" {
			continue
		}
		file, err := h.Repo.File(publishedBranch, entry.Path)
		if err != nil {
			continue // a partial clone lacks the largest
		}
		copied := filepath.Join(dir, "copy")
		must(t, os.WriteFile(copied, file.Data, 0o600))
		if s, err := formats.Read(copied); err == nil && !s.Delegated && len(file.Data) > longest[s.ID] {
			longest[s.ID] = len(file.Data)
			must(t, os.Rename(copied, filepath.Join(dir, s.ID+".jsonl")))
		}
	}
	for id := range longest {
		path := filepath.Join(dir, id+".jsonl")
		s, err := formats.Read(path)
		must(t, err)
		if slices.ContainsFunc(trace.Of(s, h).Turns, trace.Turn.Changes) {
			changing[path] = true
		}
	}
	report, yielding, verified := importUntried(t, h, dir, 5), map[string]bool{}, 0
	for _, c := range report.Cases {
		if yielding[c.Source] = true; c.Tree == fixtures.Verified {
			verified++
		}
	}
	t.Logf("%d sessions, %d change files, %d yield a case; %d cases, %d verified", len(longest), len(changing), len(yielding), len(report.Cases), verified)
	if 10*len(yielding) < 6*len(changing) {
		t.Error("under 60% of the sessions that change files yield a case")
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

func TestMeasureStarts(t *testing.T) {
	h := publicClone(t)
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
		report, results := importUntried(t, h, path, 0), map[string]bool{}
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
