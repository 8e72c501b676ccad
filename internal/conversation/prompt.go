package conversation

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"replaybench/internal/text"
)

// A Section is one named piece of standing context, or its fingerprint.
type Section struct{ Name, Value string }

const (
	// userSection says who is speaking. It goes with every turn.
	userSection = "user"
	// unsureValue matches no fingerprint.
	unsureValue = "?"

	unseenIntro  = "These messages were added to the conversation since your last turn."
	contextIntro = "This context replaces any earlier sections of the same names."
	removedIntro = "These sections no longer apply:"
)

// Prompt returns what a resumed turn sends: the user's text, then the unseen
// messages, then the context that differs from what the engine holds.
func Prompt(text string, unseen []Message, held State, context []Section) string {
	return joinPrompt(text, unseen, contextDelta(held.Sections, context))
}

func joinPrompt(text string, unseen []Message, delta string) string {
	var rendered []string
	for _, m := range unseen {
		rendered = append(rendered, m.Render())
	}
	missed := paragraphs(rendered...)
	if missed != "" {
		missed = "<messages_since_last_turn>\n" + unseenIntro + "\n" + missed + "\n</messages_since_last_turn>"
	}
	return paragraphs(text, missed, delta)
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n\n")
}

func contextDelta(held, context []Section) string {
	var lines, removed []string
	for _, s := range ordered(context) {
		if s.Value != "" && (s.Name == userSection || valueOf(held, s.Name) != text.Hash(s.Value)) {
			lines = append(lines, `<section name="`+s.Name+"\">\n"+s.Value+"\n</section>")
		}
	}
	for _, s := range ordered(held) {
		if valueOf(context, s.Name) == "" {
			removed = append(removed, s.Name)
		}
	}
	if len(removed) > 0 {
		lines = append(lines, removedIntro+" "+strings.Join(removed, ", "))
	}
	if len(lines) == 0 {
		return ""
	}
	return "<context_update>\n" + contextIntro + "\n" + strings.Join(lines, "\n") + "\n</context_update>"
}

// ordered puts names that are whole numbers first, ascending.
func ordered(sections []Section) []Section {
	rank := func(s Section) uint64 {
		if n, err := strconv.ParseUint(s.Name, 10, 32); err == nil && strconv.FormatUint(n, 10) == s.Name {
			return n
		}
		return 1 << 32
	}
	return slices.SortedStableFunc(slices.Values(sections), func(a, b Section) int { return cmp.Compare(rank(a), rank(b)) })
}

func valueOf(sections []Section, name string) string {
	if i := slices.IndexFunc(sections, func(s Section) bool { return s.Name == name }); i >= 0 {
		return sections[i].Value
	}
	return ""
}

func fingerprints(context []Section) []Section {
	var prints []Section
	for _, s := range context {
		if s.Value != "" {
			prints = append(prints, Section{s.Name, text.Hash(s.Value)})
		}
	}
	return prints
}

// unsure keeps the fingerprints on which both sides agree and voids the rest.
func unsure(held, sent []Section) []Section {
	var merged []Section
	for _, s := range slices.Concat(held, sent) {
		if valueOf(held, s.Name) != valueOf(sent, s.Name) {
			s.Value = unsureValue
		}
		if valueOf(merged, s.Name) == "" {
			merged = append(merged, s)
		}
	}
	return merged
}
