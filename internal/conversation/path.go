// Package conversation holds the resume and drift rules, which are those of the
// Shraga agent server. They are used twice: before a turn, to choose how to
// send it (its path), and after it, to ask whether the original could go on
// from the replay's files (its fit).
//
// The package is pure: it reads no clock, file or environment.
package conversation

import (
	"regexp"
	"strings"

	"replaybench/internal/text"
)

// DriftBudget is the default limit on drift, in UTF-16 units.
const DriftBudget = 30_000

// Path is how a turn is sent. Every one but Resume starts a new conversation.
type Path string

// The paths, in the order that Decide tries them. ResumeFailed is known only
// after an attempt.
const (
	Fresh             Path = "fresh"
	NoSession         Path = "fallback:no-session"
	ConcurrentRun     Path = "fallback:concurrent-run"
	SpeakerChange     Path = "fallback:speaker-change"
	EngineSwitch      Path = "fallback:engine-switch"
	AccountChange     Path = "fallback:account-change"
	Reset             Path = "fallback:reset"
	Summarized        Path = "fallback:summary"
	HistoryDiverged   Path = "fallback:history-diverged"
	Drift             Path = "fallback:drift"
	TranscriptMissing Path = "fallback:transcript-missing"
	Resume            Path = "resume"
	ResumeFailed      Path = "fallback:resume-failed"
)

// State is what is remembered of an engine's conversation between turns.
type State struct {
	// SessionID is empty until a turn has produced output.
	SessionID string
	Account   string
	Speaker   string
	// Mark is the id of the last message that the engine was given.
	Mark       string
	SummaryKey string
	// Sections fingerprints the context that the engine holds.
	Sections []Section
	// InterruptedBy names another agent that has had a turn since.
	InterruptedBy string
}

// A Turn is all that Decide weighs.
type Turn struct {
	// Enabled is false for a turn that is meant to start a conversation.
	Enabled bool
	State   State
	// Conversation ends with the turn's prompt.
	Conversation []Message
	// Speaker and Account are fingerprints. Speaker is never empty.
	Speaker, Account string
	// Running says that the engine's previous process has not ended.
	Running bool
	Reset   bool
	// Budget limits the unseen messages; zero means DriftBudget.
	Budget int
	// HasTranscript is called only when nothing else rules out a resume.
	HasTranscript func() bool
}

// Decide returns the turn's path and, for Resume, the messages to deliver.
func Decide(t Turn) (Path, []Message) {
	missed, found := unseen(t.Conversation, t.State.Mark)
	switch {
	case !t.Enabled:
		return Fresh, nil
	case t.State.SessionID == "":
		return NoSession, nil
	case t.Running:
		return ConcurrentRun, nil
	case t.State.Speaker == "" || t.State.Speaker != t.Speaker:
		return SpeakerChange, nil
	case t.State.InterruptedBy != "":
		return EngineSwitch, nil
	case t.State.Account != t.Account:
		return AccountChange, nil
	case t.Reset:
		return Reset, nil
	case t.State.SummaryKey != summaryKey(t.Conversation):
		return Summarized, nil
	}
	switch FitOf(!found, renderedUnits(missed), t.Budget) {
	case FitDiverged:
		return HistoryDiverged, nil
	case FitDrift:
		return Drift, nil
	}
	if !t.HasTranscript() {
		return TranscriptMissing, nil
	}
	return Resume, missed
}

func renderedUnits(messages []Message) int {
	units := 0
	for _, m := range messages {
		units += text.Units(m.Render())
	}
	return units
}

// Sent returns the state once the engine has answered t with this context.
func (t Turn) Sent(sessionID string, context []Section) State {
	return State{
		SessionID: sessionID, Account: t.Account, Speaker: t.Speaker,
		Mark:       t.Conversation[len(t.Conversation)-1].ID,
		SummaryKey: summaryKey(t.Conversation),
		Sections:   fingerprints(context),
	}
}

// CutOff returns the state after a turn that was sent with this context and
// did not finish. Whatever changed may not have arrived, and is sent again.
func (s State) CutOff(context []Section) State {
	s.Sections = unsure(s.Sections, fingerprints(context))
	return s
}

// Fit says whether the original could be resumed from a replay's files.
type Fit string

// The fits.
const (
	FitDiverged Fit = "history-diverged"
	FitDrift    Fit = "drift"
	FitResume   Fit = "resume"
)

// FitOf is the rule that paths and fits share: history that is gone comes
// first, then drift past the budget. A budget of zero means DriftBudget.
func FitOf(diverged bool, driftUnits, budget int) Fit {
	if budget == 0 {
		budget = DriftBudget
	}
	switch {
	case diverged:
		return FitDiverged
	case driftUnits > budget:
		return FitDrift
	default:
		return FitResume
	}
}

var lostConversation = regexp.MustCompile(
	`no conversation found|\b(?:session|transcript)\b[^\n\r\x{2028}\x{2029}]{0,60}\b(?:not found|missing|corrupt|invalid)\b`)

// IsFailure reports whether an engine's error text says that the conversation
// to be resumed is lost.
func IsFailure(text string) bool {
	// The rule folds case for ASCII alone and measures its gap in UTF-16 units.
	var folded strings.Builder
	for _, r := range text {
		switch {
		case 'A' <= r && r <= 'Z':
			folded.WriteRune(r + 'a' - 'A')
		case r > 0xFFFF:
			folded.WriteString("??")
		default:
			folded.WriteRune(r)
		}
	}
	return lostConversation.MatchString(folded.String())
}
