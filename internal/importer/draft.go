package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/check"
	"replaybench/internal/importer/checks"
	"replaybench/internal/importer/rebuild"
	"replaybench/internal/importer/scrub"
	"replaybench/internal/importer/setup"
	"replaybench/internal/redact"
	"replaybench/internal/text/words"
	"replaybench/internal/toolcall/shell"
)

// A draft is a case whose checks are not yet tried. It holds nothing of the
// session but what its fixture does.
type draft struct {
	Case
	fixture *fixtures.Fixture
	cleaner *scrub.Cleaner

	mined        []checks.Choice
	exempt       checks.Exemptions
	changesTests bool
	// setup is guessed from the starting files and the session.
	setup []string
	// marks are those of the whole session. A draft is withdrawn for a copy that has more.
	marks     map[mark]bool
	withdrawn bool
}

// draft makes a case of a segment, or says why it cannot.
func (j *job) draft(r *recording, s rebuild.Segment) (d *draft, skip string) {
	if s.Skip != "" {
		return nil, s.Skip
	}
	solution := worthKeeping(s.Start.Changes(s.Final.Tree))
	if len(solution) == 0 {
		return nil, "the log gives no lasting change to the files; if there was one, give it with --diff"
	}
	replayed := j.replayed(r, s)
	excerpt := scrub.Excerpt(r.session, replayed)
	notes, lacks := supply(excerpt, r, s)
	if lacks != "" && !j.Whole {
		return nil, lacks
	} else if lacks != "" {
		notes = append(notes, lacks)
	}
	for _, turn := range replayed {
		if t := r.Trace.Turn(turn); strings.TrimSpace(t.Prompt) == "" && len(t.Images)+len(t.Inputs) == 0 {
			return nil, fmt.Sprintf("the log lacks the prompt of turn %d", turn)
		}
	}
	cleaner, stoodOn := r.cleaner(), cmp.Or(s.LostHead, s.Start.Commit)
	f := &fixtures.Fixture{
		Base: cmp.Or(j.history.Anchor(s.Start.Commit), s.Start.Commit), ReplayFrom: s.First,
		Source: fixtures.Source{
			Format: r.session.Format, Session: r.id, Model: r.Trace.Turn(s.Last).Model,
			FirstTurn: s.First, LastTurn: s.Last, StartCommit: stoodOn, ResultCommit: s.ResultCommit,
		},
	}
	if skip := j.addDiffs(f, s, replayed, cleaner); skip != "" {
		return nil, skip
	}
	conversation := cleaner.Session(excerpt, string(f.Final.Diff))
	conversation.Folder = folderOf(r, s)
	f.Session = conversation
	f.Description = cleaner.Text(j.title(r, s, conversation))
	d = &draft{fixture: f, cleaner: cleaner, exempt: checks.Fair(solution, told(f)), Case: Case{
		Source: r.path, FirstTurn: s.First, LastTurn: s.Last, StartCommit: stoodOn, ResultCommit: s.ResultCommit,
		Tree: fixtures.Estimated, Notes: slices.Concat(s.Notes, notes),
	}}
	if s.Start.Trust == fixtures.Verified && s.Final.Trust == fixtures.Verified {
		d.Tree = fixtures.Verified
	}
	if dirty := pathsOf(worthKeeping(j.history.Tree(s.Start.Commit).Changes(s.Start.Tree))); dirty != nil && s.LostHead == "" {
		d.Notes = append(d.Notes, "start.diff holds uncommitted changes to "+words.List(dirty, 3))
	}
	for i, turn := range conversation.Turns()[s.First-1:] {
		if strings.Count(turn.Given(), redact.Mask) > strings.Count(r.Trace.Turn(replayed[i]).Given(), redact.Mask) {
			d.Notes = append(d.Notes, fmt.Sprintf("a secret is masked in the prompt of turn %d; if the task needs one, put a made-up one in session.jsonl", turn.Number))
		}
	}
	if slices.ContainsFunc(conversation.Turns()[s.First-1:], func(t session.Turn) bool { return strings.Contains(t.Prompt, redact.NoAddress) }) {
		d.Notes = append(d.Notes, "an e-mail address that the result does not hold is masked in a prompt; if the task needs one, put a made-up one in session.jsonl")
	}
	changed := pathsOf(solution)
	d.changesTests = slices.ContainsFunc(changed, check.IsTestFile)
	// Tests that ran only in other turns are better than none.
	if d.mined = checks.Mine(r.Trace.Steps(s.First, s.Last), s.Final.Tree, changed); d.mined == nil && !onlyProse(changed) {
		d.mined = checks.Mine(r.Trace.Steps(1, len(r.Trace.Turns)), s.Final.Tree, changed)
	}
	if !j.NoVerify {
		d.setup = setup.Runs(setup.Guess(s.Start.Tree, f))
	}
	return d, ""
}

func onlyProse(paths []string) bool {
	return !slices.ContainsFunc(paths, func(name string) bool { return !slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(name)) })
}

// replayed returns a segment's turns, less those that only commit or publish.
func (j *job) replayed(r *recording, s rebuild.Segment) (turns []int) {
	for n := s.First; n <= s.Last; n++ {
		turn := r.Trace.Turn(n)
		if j.Whole || n == s.First || n == s.Last || turn.Changes() || !turn.Has(shell.Commits, shell.Publishes) {
			turns = append(turns, n)
		}
	}
	return turns
}

// title returns the subject of the result's commit, or else the newest prompt
// that says more than "yes". A commit that took up several sessions' work names only one.
func (j *job) title(r *recording, s rebuild.Segment, conversation *session.Session) string {
	const longest, fewestWords = 100, 3
	other := j.catalog.byResult[s.ResultCommit]
	shared := other != nil && !slices.ContainsFunc(r.shorter, func(h holding) bool { return h.imported == other })
	if c := j.history.Commit(s.ResultCommit); c != nil && !j.Whole && !shared && len(strings.Fields(c.Subject)) >= fewestWords {
		return c.Subject
	}
	turns := conversation.Turns()[:s.First]
	for _, turn := range slices.Backward(turns) {
		if len(strings.Fields(turn.Prompt)) >= fewestWords {
			return words.Line(strings.TrimLeft(strings.TrimPrefix(turn.Prompt, "Implement the following plan:"), "# \n"), longest)
		}
	}
	return words.Line(turns[s.First-1].Prompt, longest)
}

// told returns all the text that a replay gives the model.
func told(f *fixtures.Fixture) string {
	var text strings.Builder
	turns := f.Session.Turns()
	for _, turn := range turns {
		text.WriteString(turn.Given() + "\n")
		for _, e := range turn.Before {
			if e.Kind != session.KindCompaction || turn.Number <= f.ReplayFrom {
				text.WriteString(e.Text + "\n")
			}
		}
	}
	for _, e := range f.Session.Events {
		if e.Turn == turns[f.ReplayFrom-1].ID {
			break
		} else if e.Kind == session.KindReply || e.Kind == session.KindProposal {
			text.WriteString(e.Text + "\n")
		}
	}
	return text.String()
}
