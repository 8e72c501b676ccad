package edits

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"replaybench/fixtures/session"
)

type (
	edit  = session.Edit
	hunks = []session.Hunk
)

func TestApplyChangesAFile(t *testing.T) {
	for name, c := range map[string]struct {
		before string
		edit   edit
		want   string
	}{
		"write":                {"a", edit{Op: session.EditWrite, New: "b"}, "b"},
		"replace":              {"a b\n", edit{Op: session.EditReplace, Old: "b", New: "$&"}, "a $&\n"},
		"replace all":          {"a a", edit{Op: session.EditReplace, Old: "a", New: "b", All: true}, "b b"},
		"replace in CRLF":      {"a\r\nb\r\n", edit{Op: session.EditReplace, Old: "a\nb", New: "a\nc\nb"}, "a\r\nc\r\nb\r\n"},
		"replace with newline": {"a\nb\nc\n", edit{Op: session.EditReplace, Old: "b", TakesNewline: true}, "a\nc\n"},
		"patch after anchor":   {"f\nx\ng\nx\n", edit{Op: session.EditPatch, Hunks: hunks{{After: []string{"g"}, Old: "x\n", New: "y\n"}}}, "f\nx\ng\ny\n"},
		"patch in order":       {"x\nx", edit{Op: session.EditPatch, Hunks: hunks{{Old: "x\n", New: "1\n"}, {Old: "x\n", New: "2\n"}}}, "1\n2\n"},
		"patch loosely":        {"  a\u2014b \n", edit{Op: session.EditPatch, Hunks: hunks{{Old: "a-b\n\n", New: "c\n\n"}}}, "c\n"},
		"patch at end":         {"x\nx\n", edit{Op: session.EditPatch, Hunks: hunks{{Old: "x\n", New: "y\n", AtEnd: true}}}, "x\ny\n"},
		"patch appends":        {"a\n", edit{Op: session.EditPatch, Hunks: hunks{{New: "b\n"}}}, "a\nb\n"},
		"diff nearest":         {"x\na\nb\nx\n", edit{Op: session.EditDiff, Hunks: hunks{{Line: 3, Old: "x\n", New: "y"}}}, "x\na\nb\ny"},
		"diff inserts":         {"a\nc\n", edit{Op: session.EditDiff, Hunks: hunks{{Line: 2, New: "b\n"}}}, "a\nb\nc\n"},
		"diff in CRLF":         {"a\r\n", edit{Op: session.EditDiff, Hunks: hunks{{Line: 1, Old: "a\n", New: "b\n"}}}, "b\r\n"},
		"hashed range":         {"a\nHello, world\nb\n\nc", edit{Op: session.EditHashed, Hunks: hunks{{From: "ejfZw", To: "EjDpk", New: "x\n"}}}, "a\nx\nc"},
		"hashed with old text": {"a\n\nb\n\n", edit{Op: session.EditHashed, Hunks: hunks{{From: "EjDpk", Old: "b"}}}, "a\n\nb\n"},
		"hashed everywhere":    {"a\n\nb\n\n", edit{Op: session.EditHashed, Hunks: hunks{{From: "EjDpk", All: true}}}, "a\nb\n"},
		"hashed by older rule": {"\tHello,  world\n", edit{Op: session.EditHashed, Hunks: hunks{{From: "ejfZw", New: "x"}}}, "x\n"},
	} {
		files := Memory{"f": c.before}
		c.edit.Path = "f"
		if err := Apply(files, c.edit); err != nil || files["f"] != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, files["f"], err, c.want)
		}
	}
}

func TestApplyCreatesMovesAndDeletes(t *testing.T) {
	files := Memory{"old": "1", "gone": "2"}
	for _, e := range []edit{
		{Op: session.EditMove, Path: "old", To: "new"},
		{Op: session.EditMove, Path: "new", To: "new"},
		{Op: session.EditDelete, Path: "gone"},
		{Op: session.EditReplace, Path: "made", New: "3"},
		{Op: session.EditDiff, Path: "diffed", Hunks: hunks{{Line: 1, New: "4\n"}}},
	} {
		if err := Apply(files, e); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(Memory{"new": "1", "made": "3", "diffed": "4\n"}, files); diff != "" {
		t.Error(diff)
	}
}

func TestMisfitChangesNothing(t *testing.T) {
	for want, e := range map[string]edit{
		"does not exist": {Op: session.EditDelete, Path: "other"},
		"already exists": {Op: session.EditReplace, Path: "f", New: "x"},
		"no text":        {Op: session.EditReplace, Path: "f", Old: "z"},
		"2 places":       {Op: session.EditReplace, Path: "f", Old: "a"},
		"no line ":       {Op: session.EditPatch, Path: "f", Hunks: hunks{{After: []string{"z"}}}},
		`match "y"`:      {Op: session.EditPatch, Path: "f", Hunks: hunks{{Old: "a\n"}, {Old: "y\n"}}},
		`match "z"`:      {Op: session.EditDiff, Path: "f", Hunks: hunks{{Line: 99, Old: "z\n"}}},
		"2 ranges":       {Op: session.EditHashed, Path: "f", Hunks: hunks{{From: "EjDpk"}}},
		"not a notebook": {Op: session.EditSetCell, Path: "f"},
	} {
		before := Memory{"f": "a\n\na\n\n"}
		files := maps.Clone(before)
		err := Apply(files, e)
		if !errors.Is(err, ErrMismatch) || !strings.Contains(err.Error(), want) || !maps.Equal(files, before) {
			t.Errorf("got %v and %q, want a mismatch with %q", err, files, want)
		}
	}
}

func TestNotebookCells(t *testing.T) {
	files := Memory{"n": `{"cells":[{"id":"a","cell_type":"code","source":"1","outputs":[1]},{"id":"b","source":"2"}]}`}
	for _, e := range []edit{
		{Op: session.EditSetCell, Path: "n", Cell: "a", New: "x\ny"},
		{Op: session.EditDeleteCell, Path: "n", Cell: "cell-1"},
		{Op: session.EditInsertCell, Path: "n", CellType: "markdown", New: "# T"},
	} {
		if err := Apply(files, e); err != nil {
			t.Fatal(err)
		}
	}
	want := `[["markdown",["# T"]],["code",["x\n","y"],[]]]`
	if got := gjson.Get(files["n"], "cells.#.[cell_type,source,outputs]|@ugly").Raw; got != want {
		t.Errorf("cells are %s, want %s", got, want)
	}
}
