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
}

// draftAll reads the sessions one at a time, and returns their new cases.
func (j *job) draftAll(ctx context.Context, sources []source) (drafts []*draft, err error) {
	found := 0
	for i, src := range sources {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		j.Progress(Progress{Stage: "reading sessions", Done: i, Total: len(sources)})
		s, err := formats.Read(src.path)
		switch {
		case err != nil && src.named && len(sources) == 1:
			return nil, err
		case errors.Is(err, formats.ErrNotSession) && !src.named:
			continue
		case err != nil:
			j.skip(src.path, strings.TrimPrefix(err.Error(), src.path+": "))
		default:
			more, err := j.draftSession(src.path, s)
			if err != nil {
				return nil, err
			}
			drafts = append(drafts, more...)
		}
		found++
	}
	if found == 0 {
		return nil, fmt.Errorf("%s: found no session in a known format; name the logs that the agent saved", strings.Join(j.Sessions, ", "))
	}
	return drafts, nil
}

func (j *job) draftSession(path string, s *session.Session) ([]*draft, error) {
	j.history.Forget()
	if len(s.Skipped) > 0 {
		j.Warn(fmt.Sprintf("%s: left out %s, first line %d: %s", path, words.Count(len(s.Skipped), "unreadable line"), s.Skipped[0].Line, s.Skipped[0].Reason))
	}
	if s.Delegated {
		j.skip(path, "a sub-agent's run; its edits count in the session that started it")
		return nil, nil
	}
	t := trace.Of(s, j.history)
	if len(t.Turns) == 0 {
		j.skip(path, "it holds no prompt")
		return nil, nil
	}
	r := &recording{
		Source: rebuild.Source{History: j.history, Trace: t, Snapshots: snapshot.List(j.history.Repo, s.ID)},
		path:   path, id: identity(s, t.Turn(1).Prompt), session: s,
		cleaner: sync.OnceValue(func() *scrub.Cleaner { return scrub.NewCleaner(s, t.Root) }),
	}
	segments, err := j.segments(r)
	if err != nil {
		return nil, err
	}
	if len(segments) == 0 {
		j.skip(path, whyIdle(t))
	}
	var drafts []*draft
	for _, segment := range segments {
		if dir := j.existing(r, segment); dir != "" {
			j.report.Skipped = append(j.report.Skipped, Skip{path, label(segment.Turns) + "already imported as " + dir, dir})
		} else if d, skip := j.draft(r, segment); skip != "" {
			j.skip(path, label(segment.Turns)+skip)
		} else {
			drafts = append(drafts, d)
		}
	}
	if err := j.history.Err(); err != nil {
		j.skip(path, err.Error())
		return nil, nil
	}
	drafts = j.capped(r, drafts)
	for _, d := range drafts {
		d.Dir = j.catalog.claim(j.Out, d.fixture.Description, d.fixture.Source)
	}
	return drafts, nil
}

func (j *job) segments(r *recording) ([]rebuild.Segment, error) {
	given := j.given
	if given.Diff == nil && r.session.FinalDiff != "" {
		given.Diff = []byte(r.session.FinalDiff)
	}
	if !j.Whole && given.Diff == nil {
		var taken []rebuild.Turns
		for _, h := range j.catalog.of(r.id) {
			taken = append(taken, h.turns())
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

// existing returns the folder of the fixture that holds a segment, or "".
func (j *job) existing(r *recording, s rebuild.Segment) string {
	for _, h := range j.catalog.imported {
		own := h.Session == r.id && (!j.Whole && h.turns().Overlaps(s.Turns) || h.turns() == s.Turns)
		// An agent that resumes a session may copy it under a new id.
		copied := !j.Whole && s.ResultCommit != "" && h.ResultCommit == s.ResultCommit && h.turns() == s.Turns
		if own || copied {
			return h.dir
		}
	}
	return ""
}

// capped keeps one long session from outweighing the rest. Verified cases go first.
func (j *job) capped(r *recording, drafts []*draft) (kept []*draft) {
	room := max(0, j.PerSession-len(j.catalog.of(r.id)))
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
			j.skip(r.path, label(rebuild.Turns{First: d.FirstTurn, Last: d.LastTurn})+
				fmt.Sprintf("the session already gives %s; raise --per-session for more", words.Count(j.PerSession, "case")))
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
