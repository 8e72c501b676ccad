package conversation

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"replaybench/internal/testkit/testenv"
	"replaybench/internal/text"
)

// vectorText is a string, or {"$repeat": s, "count": n}.
type vectorText string

func (v *vectorText) UnmarshalJSON(data []byte) error {
	var repeat struct {
		Text  string `json:"$repeat"`
		Count int
	}
	if json.Unmarshal(data, &repeat) == nil {
		*v = vectorText(strings.Repeat(repeat.Text, repeat.Count))
		return nil
	}
	return json.Unmarshal(data, (*string)(v))
}

type vectorMessage struct {
	ID, Role string
	Blocks   []struct {
		Type           BlockType
		Text, Label    vectorText
		CompactedCount int
	}
}

type vectorInput struct {
	Enabled, CLIAlive, ConversationReset, HasTranscript bool
	Speaker, ConfigDirHash, MarkID, Prompt, Delta       string
	Text                                                vectorText
	State                                               struct{ ClaudeSessionID, ConfigDirHash, Speaker, MarkID, SummaryKey, InterruptedBy string }
	Message                                             vectorMessage
	Conversation, Unseen                                []vectorMessage
	Prev, Next, Sections                                [][2]string
}

func messagesOf(vectors ...vectorMessage) (messages []Message) {
	for _, v := range vectors {
		m := Message{ID: v.ID, Role: v.Role}
		for _, b := range v.Blocks {
			m.Blocks = append(m.Blocks, Block{b.Type, string(b.Text), string(b.Label), b.CompactedCount})
		}
		messages = append(messages, m)
	}
	return messages
}

func sectionsOf(pairs [][2]string) (sections []Section) {
	for _, p := range pairs {
		sections = append(sections, Section{p[0], p[1]})
	}
	return sections
}

func pairsOf(sections []Section) [][2]string {
	pairs := [][2]string{}
	for _, s := range sections {
		pairs = append(pairs, [2]string{s.Name, s.Value})
	}
	return pairs
}

func idsOf(messages []Message) []string {
	ids := []string{}
	for _, m := range messages {
		ids = append(ids, m.ID)
	}
	return ids
}

func decideVector(in vectorInput) any {
	checked := false
	conversation := messagesOf(in.Conversation...)
	path, missed := Decide(Turn{
		Enabled: in.Enabled, Conversation: conversation, Speaker: in.Speaker, Account: in.ConfigDirHash,
		Running: in.CLIAlive, Reset: in.ConversationReset,
		State: State{
			SessionID: in.State.ClaudeSessionID, Account: in.State.ConfigDirHash, Speaker: in.State.Speaker,
			Mark: in.State.MarkID, SummaryKey: in.State.SummaryKey, InterruptedBy: in.State.InterruptedBy,
		},
		HasTranscript: func() bool { checked = true; return in.HasTranscript },
	})
	got := map[string]any{"path": path, "unseenIds": idsOf(missed), "transcriptChecked": checked, "unseenUtf16": nil}
	if all, found := unseen(conversation, in.State.MarkID); found {
		got["unseenUtf16"] = renderedUnits(all)
	}
	return got
}

var placeholders = strings.NewReplacer(unseenIntro, "{{intro}}", contextIntro, "{{intro}}", removedIntro, "{{removed}}")

var vectorGroups = map[string]func(vectorInput) any{
	"decideClaudeTurn": decideVector,
	"unseenMessages": func(in vectorInput) any {
		if messages, found := unseen(messagesOf(in.Conversation...), in.MarkID); found {
			return idsOf(messages)
		}
		return nil
	},
	"renderConvMessage": func(in vectorInput) any {
		if text := messagesOf(in.Message)[0].Render(); text != "" {
			return text
		}
		return nil
	},
	"conversationSummaryKey": func(in vectorInput) any { return summaryKey(messagesOf(in.Conversation...)) },
	"shortHash":              func(in vectorInput) any { return text.Hash(string(in.Text)) },
	"isResumeFailure":        func(in vectorInput) any { return IsFailure(string(in.Text)) },
	"sectionHashes":          func(in vectorInput) any { return pairsOf(fingerprints(sectionsOf(in.Sections))) },
	"sectionsAfterSubmit":    func(in vectorInput) any { return pairsOf(unsure(sectionsOf(in.Prev), sectionsOf(in.Next))) },
	"buildContextDelta": func(in vectorInput) any {
		return placeholders.Replace(contextDelta(sectionsOf(in.Prev), sectionsOf(in.Sections)))
	},
	"buildResumePrompt": func(in vectorInput) any {
		return placeholders.Replace(joinPrompt(in.Prompt, messagesOf(in.Unseen...), in.Delta))
	},
}

func TestShragaVectors(t *testing.T) {
	var file map[string]json.RawMessage
	mustDecode(t, []byte(testenv.Read(t, testenv.Data(t, "vectors", "resume-decisions.json"))), &file)
	for group, run := range vectorGroups {
		var vectors []struct {
			Name     string
			Input    vectorInput
			Expected any
		}
		mustDecode(t, file[group], &vectors)
		if group == "decideClaudeTurn" && len(vectors) != 51 {
			t.Errorf("%d decisions, want 51", len(vectors))
		}
		for _, v := range vectors {
			encoded, err := json.Marshal(run(v.Input))
			if err != nil {
				t.Fatal(err)
			}
			var got any
			mustDecode(t, encoded, &got)
			if diff := cmp.Diff(v.Expected, got, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("%s: %s (-want +got):\n%s", group, v.Name, diff)
			}
		}
	}
}

func mustDecode(t *testing.T, data []byte, into any) {
	t.Helper()
	if err := json.Unmarshal(data, into); err != nil {
		t.Fatal(err)
	}
}
