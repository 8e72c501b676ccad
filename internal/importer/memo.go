package importer

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/disk"
	"replaybench/internal/importer/rebuild"
	"replaybench/internal/text"
)

// A memo remembers what became of each log, so that the next import need not read the
// ones that have not changed. It lies in the user's cache, and losing it costs only time.
type memo struct {
	path string
	// history is a digest of the repository's commits.
	history string
	Logs    map[string]*outcome
}

// An outcome is what became of one log.
type outcome struct {
	// Stamp changes with the log, the options and the program.
	Stamp string
	// History is set where other commits could give another outcome.
	History  string   `json:",omitzero"`
	Warnings []string `json:",omitzero"`
	Parts    []part   `json:",omitzero"`
}

// A part is some turns of a log. It has the source of their fixture, or why they have none.
type part struct {
	Turns  rebuild.Turns
	Source *fixtures.Source `json:",omitzero"`
	Reason string           `json:",omitzero"`
}

func (j *job) openMemo() *memo {
	m := &memo{Logs: map[string]*outcome{}}
	cache, err := os.UserCacheDir()
	out, _ := filepath.Abs(j.Out)
	if err != nil || j.Base != "" || j.Diff != "" {
		return m
	}
	m.path = filepath.Join(cache, "replaybench", "imports", text.Hash(j.history.Repo.Root()+"\n"+out)+".json")
	commits := []byte(j.history.Tip)
	for _, c := range j.history.Commits {
		commits = append(commits, c.ID...)
	}
	m.history = text.Hash(string(commits))
	if data, err := disk.Read(m.path, disk.LargestRecord); err == nil && (json.Unmarshal(data, m) != nil || m.Logs == nil) {
		m.Logs = map[string]*outcome{}
	}
	return m
}

// stamp returns "" for a session that is a folder, whose files may change unseen.
func (j *job) stamp(path string) string {
	program, _ := os.Executable()
	stamp := []any{j.Whole, j.PerSession}
	for _, file := range []string{path, program} {
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() {
			return ""
		}
		stamp = append(stamp, info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprint(stamp...)
}

// recall reports an unchanged log as it was last time, if all its fixtures are still there.
func (j *job) recall(path, stamp string) bool {
	last := j.memo.Logs[key(path)]
	if last == nil || stamp == "" || last.Stamp != stamp || last.History != "" && last.History != j.memo.history {
		return false
	}
	var skips []Skip
	for _, p := range last.Parts {
		if p.Source == nil {
			skips = append(skips, Skip{Source: path, Reason: p.Reason})
			continue
		}
		own := j.catalog.bySession[p.Source.Session]
		at := slices.IndexFunc(own, func(h *imported) bool {
			return h.draft == nil && h.FirstTurn == p.Source.FirstTurn && h.LastTurn == p.Source.LastTurn
		})
		if at < 0 {
			return false
		}
		skips = append(skips, alreadyImported(path, p.Turns, own[at].dir))
	}
	for _, warning := range last.Warnings {
		j.Warn(warning)
	}
	j.report.Skipped = append(j.report.Skipped, skips...)
	return true
}

// lacksFiles reports whether a log points to a history, a sub-agent or an attachment that was not found.
func lacksFiles(s *session.Session) bool {
	return s.Partial || slices.ContainsFunc(s.Events, func(e session.Event) bool {
		return e.Kind == session.KindSubagent && e.Child == nil ||
			slices.ContainsFunc(e.Inputs, func(i session.Input) bool { return i.Kind == session.InputFile && i.Text == "" })
	})
}

func key(path string) string {
	absolute, _ := filepath.Abs(path)
	return absolute
}

// save ignores a failure, and a torn file is read as none.
func (m *memo) save() {
	if data, err := json.Marshal(m); err == nil && m.path != "" && os.MkdirAll(filepath.Dir(m.path), 0o700) == nil {
		_ = os.WriteFile(m.path, data, 0o600)
	}
}
