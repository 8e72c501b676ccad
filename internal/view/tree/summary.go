package tree

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"replaybench/fixtures/session"
)

// summary writes replay/v0's counts, and then whatever else the session has.
func (w textWriter) summary(s *session.Session) {
	counts := countKinds(s)
	w.line("── Summary ──")
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		w.line("  %-24s %d", kind, counts[kind])
	}
	var model, effort string
	var todos []session.Todo
	for i := range s.Events {
		e := &s.Events[i]
		model, effort = cmp.Or(e.Model, model), cmp.Or(e.Effort, effort)
		if e.Kind == session.KindTodos {
			todos = e.Todos
		}
	}
	edited := map[string]bool{}
	addEdited(edited, s)
	version, _, _ := strings.Cut(s.Version, "\n")

	w.line("── Session ──")
	w.row("format", strings.TrimSpace(s.Format+" "+version))
	w.row("directory", s.Dir)
	w.row("git", strings.TrimSpace(s.Branch+" "+s.Commit))
	w.row("model", model)
	w.row("effort", effort)
	w.row("usage", describeUsage(s.Usage()))
	if n := counts[session.KindCompaction]; n > 0 {
		w.row("compactions", fmt.Sprint(n))
	}
	w.row("files edited", slices.Sorted(maps.Keys(edited))...)
	var items []string
	for _, todo := range todos {
		items = append(items, fmt.Sprintf("[%s] %s", todo.Status, todo.Text))
	}
	w.row("todo list", items...)
	w.row("skipped", Skipped(s)...)
	if s.Lineage.ForkPoint > 0 {
		w.row("forked from", fmt.Sprintf("%s at event %d", s.Lineage.Parent, s.Lineage.ForkPoint))
	} else {
		w.row("forked from", s.Lineage.Parent)
	}
	w.row("replay of", s.Lineage.ReplayOf)
}

// row writes each value that is not empty, the first beside the label.
func (w textWriter) row(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			w.line("  %-14s %s", label, value)
			label = ""
		}
	}
}

func describeUsage(u session.Usage) string {
	var parts []string
	if u.Tokens() > 0 {
		parts = append(parts, fmt.Sprintf("%d input, %d cache read, %d cache write, %d output tokens", u.Input, u.CacheRead, u.CacheWrite, u.Output))
	}
	if u.CostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.4f", u.CostUSD))
	}
	return strings.Join(parts, "; ")
}

// addEdited adds the files that the session's and its sub-agents' edits changed.
func addEdited(edited map[string]bool, s *session.Session) {
	pending := map[string][]string{}
	for i := range s.Events {
		switch e := &s.Events[i]; {
		case e.Child != nil:
			addEdited(edited, e.Child)
		case e.Action == session.ActionEdit:
			pending[e.ID] = e.Paths
		case e.Kind == session.KindResult && e.Outcome == session.Succeeded:
			for _, path := range pending[e.ID] {
				edited[relative(s.Dir, path)] = true
			}
		}
	}
}

func relative(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, dir); ok && dir != "" && strings.IndexAny(rest, `/\`) == 0 {
		return rest[1:]
	}
	return path
}

// Skipped describes the first unreadable parts of a session and its sub-agents,
// and says how many more there are.
func Skipped(s *session.Session) []string {
	const shown = 10
	skips := allSkipped(s)
	var lines []string
	for _, skip := range skips[:min(len(skips), shown)] {
		place := skip.File
		if skip.Line > 0 {
			place = strings.TrimSpace(fmt.Sprintf("%s line %d", place, skip.Line))
		}
		lines = append(lines, Harmless(strings.TrimPrefix(place+": "+skip.Reason, ": ")))
	}
	if len(skips) > shown {
		lines = append(lines, fmt.Sprintf("%d more lines", len(skips)-shown))
	}
	return lines
}

func allSkipped(s *session.Session) []session.Skip {
	skips := slices.Clone(s.Skipped)
	for i := range s.Events {
		if child := s.Events[i].Child; child != nil {
			skips = append(skips, allSkipped(child)...)
		}
	}
	return skips
}
