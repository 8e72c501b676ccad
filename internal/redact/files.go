package redact

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
)

// LearnFile returns s together with the secrets in a file. Its name says whether
// it is a git patch, lines of JSON or plain text.
func (s *Secrets) LearnFile(name string, data []byte) *Secrets {
	switch path.Ext(name) {
	case ".diff":
		return s.LearnDiff(data)
	case ".json":
		// Its keys are ours or the names of tests, and say nothing of a secret.
		var found finder
		Visitor(func(_, text string) string { return found.visit("", text) }).JSON(data)
		return s.with(found)
	case ".jsonl":
		var found finder
		for line := range bytes.Lines(data) {
			Visitor(found.visit).JSON(line)
		}
		return s.with(found)
	default:
		return s.Learn(string(data))
	}
}

// File masks the known secrets in a file, and keeps it of its kind.
func (s *Secrets) File(name string, data []byte) []byte {
	switch kind := path.Ext(name); {
	case kind == ".diff":
		return s.Diff(data)
	case kind == ".json":
		// Such a file holds what was made of the others, shortened commands included.
		return Visitor(func(_, text string) string { return s.withoutCutWords(s.Known(text)) }).JSON(data)
	case len(s.found) == 0:
		return data
	case kind == ".jsonl":
		masked := make([]byte, 0, len(data))
		for line := range bytes.Lines(data) {
			masked = append(append(masked, Visitor(s.Value).JSON(bytes.TrimSpace(line))...), '\n')
		}
		return masked
	default:
		return []byte(s.Known(string(data)))
	}
}

// LearnFixture returns s together with the secrets anywhere in a fixture.
func (s *Secrets) LearnFixture(f *fixtures.Fixture) *Secrets {
	s = s.LearnSession(f.Session).Learn(f.Description).LearnDiff(f.Start.Diff).LearnDiff(f.Final.Diff)
	for _, tree := range f.Turns {
		if !bytes.Equal(tree.Diff, f.Final.Diff) {
			s = s.LearnDiff(tree.Diff)
		}
	}
	for _, c := range f.Checks {
		s = s.Learn(c.Run)
	}
	return s
}

// Fixture returns a copy of a fixture with the known secrets masked.
func (s *Secrets) Fixture(f *fixtures.Fixture) *fixtures.Fixture {
	masked := *f
	masked.Session, masked.Description = s.Session(f.Session), s.Known(f.Description)
	masked.Start.Diff, masked.Final.Diff = s.Diff(f.Start.Diff), s.Diff(f.Final.Diff)
	masked.Turns, masked.Checks = maps.Clone(f.Turns), slices.Clone(f.Checks)
	for turn, tree := range f.Turns {
		masked.Turns[turn] = fixtures.Tree{Diff: s.Diff(tree.Diff), Trust: tree.Trust}
	}
	for i, c := range f.Checks {
		masked.Checks[i].Run = s.Known(c.Run)
	}
	if f.Review != nil {
		masked.Review = s.Review(f.Review)
	}
	return &masked
}

// Review returns a copy of a review with its secrets masked.
func (s *Secrets) Review(r *fixtures.Review) *fixtures.Review {
	masked := *r
	masked.Reason, masked.Requirements = s.Text(r.Reason), slices.Clone(r.Requirements)
	for i, each := range r.Requirements {
		masked.Requirements[i].Text, masked.Requirements[i].Quote = s.Text(each.Text), s.Text(each.Quote)
	}
	return &masked
}

// LearnTurns returns s together with the secrets in turns and in their diffs.
func (s *Secrets) LearnTurns(turns []fixtures.Turn) *Secrets {
	var found finder
	for _, turn := range turns {
		Visitor(found.visit).turn(turn.Turn)
		s = s.LearnDiff(turn.After.Diff)
	}
	return s.with(found)
}

// Turns returns a copy of turns with the known secrets masked.
func (s *Secrets) Turns(turns []fixtures.Turn) []fixtures.Turn {
	turns = slices.Clone(turns)
	for i, turn := range turns {
		turns[i].Turn, turns[i].After.Diff = Visitor(s.Value).turn(turn.Turn), s.Diff(turn.After.Diff)
	}
	return turns
}

// turn is Rewrite for one folded turn, as far as a comparison shows it.
func (visit Visitor) turn(t session.Turn) session.Turn {
	visit.all(&t.Prompt, &t.Reply)
	t.Errors, t.Calls, t.Subagents = visit.each(t.Errors), slices.Clone(t.Calls), slices.Clone(t.Subagents)
	for i := range t.Calls {
		c := &t.Calls[i]
		visit.all(&c.Command, &c.Output)
		c.Args, c.Paths = visit.JSON(c.Args), visit.each(c.Paths)
	}
	for i, sub := range t.Subagents {
		t.Subagents[i].Session = Rewrite(sub.Session, visit)
	}
	return t
}
