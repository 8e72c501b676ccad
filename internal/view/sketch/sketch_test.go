package sketch

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"replaybench/fixtures/session"
)

func editing(edits ...session.Edit) session.Call {
	return session.Call{Action: session.ActionEdit, Edits: edits, Outcome: session.Succeeded}
}

func TestOf(t *testing.T) {
	failed := editing(session.Edit{Op: session.EditWrite, Path: "never", New: "x"})
	failed.Outcome = session.Failed
	got := Of([]session.Turn{
		{Calls: []session.Call{
			{Action: session.ActionRead, Outcome: session.Succeeded, View: &session.View{Path: "/w/read", Text: "one\ntwo", Whole: true}},
			editing(
				session.Edit{Op: session.EditReplace, Path: "read", Old: "two", New: "2"},
				session.Edit{Op: session.EditReplace, Path: "/w/unread", Old: "a", New: "b"},
				session.Edit{Op: session.EditWrite, Path: "/elsewhere/plan", New: "x"},
			),
			failed,
		}},
		{Calls: []session.Call{
			editing(
				session.Edit{Op: session.EditPatch, Path: "unread", Hunks: []session.Hunk{{Old: "c\n", New: "d\n"}}},
				session.Edit{Op: session.EditWrite, Path: "new", New: "n\n"},
				session.Edit{Op: session.EditDelete, Path: "old"},
			),
			{Action: session.ActionRun, Outcome: session.Succeeded, Command: "sed -i s/a/b/ new README"},
		}},
	}, "/w")
	want := &Sketch{
		Start: map[string]string{"read": "one\ntwo\n", "unread": "\na\n\nc\n", "old": "old\n"},
		After: []map[string]string{
			{"read": "one\n2\n", "unread": "\nb\n\nc\n", "old": "old\n"},
			{"read": "one\n2\n", "unread": "\nb\n\nd\n", "new": "n\n"},
		},
		Unseen: []string{"README"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
