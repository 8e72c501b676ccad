package conversation

import (
	"strings"
	"testing"
)

func say(id, role, text string) Message {
	return Message{ID: id, Role: role, Blocks: []Block{{Type: Text, Text: text}}}
}

func TestUnseenMessagesAreDeliveredUpToTheBudget(t *testing.T) {
	first := Turn{Speaker: "kim", Conversation: []Message{say("u1", User, "fix it")}}
	for length, want := range map[int]Path{DriftBudget: Resume, DriftBudget + 1: Drift} {
		aside := say("s", User, strings.Repeat("x", length-len("User: ")))
		path, missed := Decide(Turn{
			Enabled: true, Speaker: "kim", State: first.Sent("id", nil), HasTranscript: func() bool { return true },
			Conversation: []Message{first.Conversation[0], say("a1", Assistant, "done"), aside, say("u2", User, "more")},
		})
		if path != want || (len(missed) == 1) != (want == Resume) {
			t.Errorf("%d unseen units: %s with %d messages, want %s", length, path, len(missed), want)
		}
	}
}

func TestContextIsSentAgainAfterATurnIsCutOff(t *testing.T) {
	old := []Section{{"rules", "be brief"}, {"layout", "flat"}}
	changed := []Section{{"rules", "be thorough"}, {"layout", "flat"}}
	state := Turn{Conversation: []Message{say("u1", User, "go")}}.Sent("id", old)
	if got := Prompt("next", nil, state, old); got != "next" {
		t.Errorf("unchanged context was sent: %q", got)
	}
	// The engine may hold either version, so even the old one must go again.
	got := Prompt("next", nil, state.CutOff(changed), old)
	if !strings.Contains(got, "be brief") || strings.Contains(got, "flat") {
		t.Errorf("after a cut-off turn: %q", got)
	}
}
