package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"replaybench/fixtures"
	"replaybench/fixtures/formats"
	"replaybench/fixtures/session"
	"replaybench/internal/importer/rebuild"
	"replaybench/internal/importer/scrub"
	"replaybench/internal/importer/snapshot"
	"replaybench/internal/importer/trace"
	"replaybench/internal/text/words"
)

// A recording is a session that is being imported.
type recording struct {
	rebuild.Source
	path, id string
	session  *session.Session
	// cleaner reads the whole session, so it is made only if a case needs it.
	cleaner func() *scrub.Cleaner
	// held lists the cases that already have some of its turns, and shorter the drafts
	// of the logs that it is a longer copy of.
	held, shorter []holding
}

// draftAll reads the sessions one at a time, and returns their new cases. After an
// interrupt it returns those that it has, with the error.
func (j *job) draftAll(ctx context.Context, sources []source) (drafts []*draft, err error) {
	found := 0
	for i, src := range sources {
		if ctx.Err() != nil {
			break
		}
		j.Progress(Progress{Stage: Reading, Done: i, Total: len(sources)})
		stamp := j.stamp(src.path)
		if j.recall(src.path, stamp) {
			found++
			continue
		}
		j.outcome = &outcome{Stamp: stamp}
		s, err := formats.Read(src.path)
		switch {
		case err != nil && src.named && len(sources) == 1:
			return nil, err
		case errors.Is(err, formats.ErrNotSession) && !src.named:
			continue
		case err != nil:
			j.skip(src.path, strings.TrimPrefix(err.Error(), src.path+": "))
		default:
			j.memo.Logs[key(src.path)] = j.outcome
			more, err := j.draftSession(src.path, s)
			if err != nil {
				return nil, err
			}
			if drafts = append(drafts, more...); lacksFiles(s) && slices.ContainsFunc(j.outcome.Parts, func(p part) bool { return p.Source == nil }) {
				j.outcome.Stamp = "" // What it lacks may turn up, and undo a skip.
			}
		}
		found++
	}
	if found == 0 && ctx.Err() == nil {
		return nil, fmt.Errorf("%s: found no session in a known format; name the logs that the agent saved", strings.Join(j.Sessions, ", "))
	}
	return slices.DeleteFunc(drafts, func(d *draft) bool { return d.withdrawn }), ctx.Err()
}

func (j *job) draftSession(path string, s *session.Session) ([]*draft, error) {
	j.history.Forget()
	if len(s.Skipped) > 0 {
		warning := fmt.Sprintf("%s: left out %s, first line %d: %s", path, words.Count(len(s.Skipped), "unreadable line"), s.Skipped[0].Line, s.Skipped[0].Reason)
		j.outcome.Warnings = append(j.outcome.Warnings, warning)
		j.Warn(warning)
	}
	if s.Delegated {
		j.skip(path, "a sub-agent's run; its edits count in the session that started it")
		return nil, nil
	}
	attachMentions(s)
	t := trace.Of(s, j.history)
	if len(t.Turns) == 0 {
		j.skip(path, "it holds no prompt")
		return nil, nil
	}
	r := &recording{
		Source: rebuild.Source{History: j.history, Trace: t, Snapshots: snapshot.List(j.history.Repo, s.ID)},
		path:   path, id: identity(s, t.Turn(1).Prompt), session: s,
		cleaner: sync.OnceValue(func() *scrub.Cleaner { return scrub.NewCleaner(s, t.Roots...) }),
	}
	turns := s.Turns()
	marks := workOf(turns)
	// A longer copy is cut without regard to the shorter one's drafts, since a commit
	// may join that one's last work to the rest.
	for _, h := range j.catalog.holdings(r) {
		if h.draft != nil && continues(marks, h.draft.marks) {
			r.shorter = append(r.shorter, h)
		} else {
			r.held = append(r.held, h)
		}
	}
	drafts, err := j.draftSegments(r)
	for _, h := range r.shorter {
		if slices.ContainsFunc(drafts, func(d *draft) bool { return d.turns().Overlaps(h.Turns) }) {
			j.withdraw(h.imported, path)
		}
	}
	for _, d := range drafts {
		d.marks = marks
		j.catalog.add(j.Out, d, turns[d.FirstTurn-1:d.LastTurn])
		j.outcome.Parts = append(j.outcome.Parts, part{Turns: d.turns(), Source: &d.fixture.Source})
	}
	slices.SortStableFunc(j.outcome.Parts, func(a, b part) int { return a.Turns.First - b.Turns.First })
	return drafts, err
}

// withdraw takes back a draft whose turns a longer copy of its log gives too.
func (j *job) withdraw(h *imported, longer string) {
	j.catalog.withdraw(h)
	delete(j.memo.Logs, key(h.draft.Source))
	j.report.Skipped = append(j.report.Skipped, Skip{Source: h.draft.Source, Reason: label(h.turns()) + "imported from its longer copy, " + longer})
}

func (j *job) draftSegments(r *recording) (drafts []*draft, err error) {
	segments, err := j.segments(r)
	if err != nil {
		return nil, err
	}
	if len(segments) == 0 {
		j.skip(r.path, whyIdle(r.Trace))
	}
	for _, segment := range segments {
		if h := j.existing(r, segment); h != nil {
			j.report.Skipped = append(j.report.Skipped, alreadyImported(r.path, segment.Turns, h.dir))
			j.outcome.Parts = append(j.outcome.Parts, part{Turns: segment.Turns, Source: &h.Source})
		} else if d, skip := j.draft(r, segment); skip != "" {
			j.skipTurns(r.path, segment.Turns, skip)
		} else {
			drafts = append(drafts, d)
		}
	}
	if err := j.history.Err(); err != nil {
		j.skip(r.path, err.Error())
		j.outcome.Stamp = ""
		return nil, nil
	}
	return j.capped(r, drafts), nil
}

func alreadyImported(path string, turns rebuild.Turns, dir string) Skip {
	return Skip{path, label(turns) + "already imported as " + dir, dir}
}

func (d *draft) turns() rebuild.Turns { return rebuild.Turns{First: d.FirstTurn, Last: d.LastTurn} }

func (j *job) segments(r *recording) ([]rebuild.Segment, error) {
	given := j.given
	if given.Diff == nil && r.session.FinalDiff != "" {
		given.Diff = []byte(r.session.FinalDiff)
	}
	if !j.Whole && given.Diff == nil {
		var taken []rebuild.Turns
		for _, h := range r.held {
			taken = append(taken, h.Turns)
		}
		return rebuild.Cut(r.Source, taken), nil
	}
	segment, err := rebuild.Whole(r.Source, given)
	switch {
	case err != nil && j.Diff != "":
		return nil, fmt.Errorf("--diff: %s does not apply to %w; name the commit that it starts from with --base", j.Diff, err)
	case err != nil:
		segment = rebuild.Segment{Turns: rebuild.Turns{First: 1, Last: len(r.Trace.Turns)}, Skip: "the diff in its log does not apply to " + err.Error()}
	}
	return []rebuild.Segment{segment}, nil
}

func whyIdle(t *trace.Trace) string {
	if slices.ContainsFunc(t.Steps(1, len(t.Turns)), func(s trace.Step) bool { return s.Foreign != "" }) {
		return "it edits only files outside this repository"
	}
	return "its log holds no change to this repository's files; if it made one, give that with --diff"
}

// existing returns the case that holds a segment, or nil.
func (j *job) existing(r *recording, s rebuild.Segment) *imported {
	// To fork a session and import only that, whole, is how a user cuts a case of their own.
	ownCut := j.Whole && r.session.Lineage.ForkPoint > 0 && slices.Equal(j.Sessions, []string{r.path})
	for _, h := range r.held {
		if ownCut && h.Session != r.id {
			continue
		}
		same := j.Whole && h.Session == r.id && h.turns() == s.Turns
		// A copy may add talk, and the first release found fewer turns in some logs.
		if j.Whole && j.Diff == "" && h.FirstTurn == 1 && (h.Session != r.id || h.Revision == 0 && h.draft == nil) {
			same = same || !slices.ContainsFunc(r.Trace.Turns[min(h.Last, s.Last):], trace.Turn.Changes)
		}
		if same || !j.Whole && h.Overlaps(s.Turns) {
			return h.imported
		}
	}
	return nil
}

// capped keeps one long session from outweighing the rest. Verified cases go first.
func (j *job) capped(r *recording, drafts []*draft) (kept []*draft) {
	room := max(0, j.PerSession-len(r.held))
	if j.PerSession == 0 || j.Whole || len(drafts) <= room {
		return drafts
	}
	worth := func(d *draft) (n int) {
		for _, good := range []bool{d.Tree == fixtures.Verified, d.ResultCommit != "", d.changesTests && len(d.exempt.Names) == 0} {
			if good {
				n++
			}
		}
		return n
	}
	best := slices.SortedStableFunc(slices.Values(drafts), func(a, b *draft) int { return worth(b) - worth(a) })[:room]
	for _, d := range drafts {
		if slices.Contains(best, d) {
			kept = append(kept, d)
		} else {
			j.skipTurns(r.path, d.turns(), fmt.Sprintf("the session already gives %s; raise --per-session for more", words.Count(j.PerSession, "case")))
		}
	}
	return kept
}

func label(t rebuild.Turns) string {
	if t.First == t.Last {
		return fmt.Sprintf("turn %d: ", t.First)
	}
	return fmt.Sprintf("turns %d-%d: ", t.First, t.Last)
}
