package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"replaybench/fixtures/session"
)

// withInputs returns a prompt, followed by all else that the user gave in its turn.
func withInputs(prompt string, inputs []session.Input) string {
	parts := []string{prompt}
	for _, input := range inputs {
		if lead := leadIn(input); input.Text == "" {
			parts = append(parts, "["+lead+".]")
		} else {
			parts = append(parts, fmt.Sprintf("[%s:]\n<%s>\n%s\n</%[2]s>", lead, input.Kind, input.Text))
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

func leadIn(input session.Input) string {
	switch input.Kind {
	case session.InputAnswer:
		return "The user has already been asked about this request"
	case session.InputFeedback:
		if input.Name != "" {
			return "The user turned down " + input.Name + " for this request, and said"
		}
		return "The user added"
	case session.InputOpenFile:
		return "The user's editor shows " + input.Name + ", which may not bear on the request"
	case session.InputSelection:
		return "The user has selected text in " + cmp.Or(input.Name, "their editor")
	case session.InputFile:
		return "The user attached " + cmp.Or(input.Name, "a document")
	case session.InputSkill:
		return strings.TrimSpace("The user's client loaded the skill " + input.Name)
	case session.InputLost:
		return "The user attached something that cannot be shown: " + input.Name
	default:
		return strings.TrimSuffix("This came with the message: "+input.Name, ": ")
	}
}

// whereFrom tells where the user worked, given a session's Folder.
func whereFrom(folder string) string {
	if down, above := strings.CutPrefix(folder, "../"); above {
		return fmt.Sprintf("[You are at the top of the repository. The user worked in a folder above it, and calls it %s.]\n\n", down)
	} else if folder != "" {
		return fmt.Sprintf("[You are at the top of the repository. The user worked in its folder %s, so their paths and commands start from there.]\n\n", folder)
	}
	return ""
}

// inputs returns those of one of the turns, less the recorded work that they show. A
// user may select, or attach, what the recording has just written.
func (a answer) inputs(turn int) []session.Input {
	at := turn - a[0].Number
	inputs := slices.Clone(a[at].Inputs)
	for i, input := range inputs {
		switch {
		case input.IsOwnWords():
		case input.Late:
			inputs[i].Text = a.upTo(at + 1).without(input.Text)
		default:
			inputs[i].Text = a.upTo(at).without(input.Text)
		}
	}
	return inputs
}

// between returns what happened ahead of one of the turns, less the recorded work so far.
func (a answer) between(turn int) []session.Event {
	at := turn - a[0].Number
	events := slices.Clone(a[at].Before)
	for i, e := range events {
		if e.Kind == session.KindApproval {
			// What the plan holds for later turns is the user's request.
			events[i].Text = a.upTo(at).without(e.Text)
		} else {
			events[i].Text = a.without(e.Text)
		}
	}
	return events
}

// upTo returns the first n turns, and more if it takes them to know what those wrote.
func (a answer) upTo(n int) answer {
	for n > 0 && n < len(a) && !a[n-1].After.Known() {
		n++
	}
	return a[:n]
}
