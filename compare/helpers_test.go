package compare_test

import (
	"maps"
	"testing"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/patch"
)

// files maps paths to contents.
type files map[string]string

// gone, as a content, deletes the file.
const gone = "\x00gone"

func (f files) with(changes files) files {
	next := files{}
	maps.Copy(next, f)
	maps.Copy(next, changes)
	maps.DeleteFunc(next, func(_, content string) bool { return content == gone })
	return next
}

func (f files) file(path string) *patch.File {
	if content, ok := f[path]; ok {
		return &patch.File{Data: []byte(content)}
	}
	return nil
}

func diffOf(before, after files) []byte {
	var changes []patch.Change
	for path := range before.with(after) {
		changes = append(changes, patch.Change{Path: path, Old: before.file(path), New: after.file(path)})
	}
	return patch.Format(changes)
}

// turnsOf returns a turn for each set of changes, each building on the last.
func turnsOf(start files, steps ...files) []fixtures.Turn {
	var turns []fixtures.Turn
	now := start
	for i, step := range steps {
		now = now.with(step)
		turns = append(turns, fixtures.Turn{
			Turn:  session.Turn{Number: i + 1},
			After: fixtures.Tree{Diff: diffOf(start, now), Trust: fixtures.Verified},
		})
	}
	return turns
}

func mustCompare(t interface {
	Helper()
	Fatal(args ...any)
}, original, replay []fixtures.Turn, o compare.Options,
) *compare.Result {
	t.Helper()
	result, err := compare.Turns(original, replay, o)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// failures returns why likeness fails each turn that it fails.
func failures(t *testing.T, original, replay []fixtures.Turn, o compare.Options) map[int]string {
	t.Helper()
	failed := map[int]string{}
	for _, turn := range mustCompare(t, original, replay, o).Turns {
		if turn.Graded && turn.Unlike != "" {
			failed[turn.Number] = turn.Unlike
		}
	}
	return failed
}

// oneTurn returns a turn that leads from start to result.
func oneTurn(start, result files) []fixtures.Turn {
	return []fixtures.Turn{{Turn: session.Turn{Number: 1}, After: fixtures.Tree{Diff: diffOf(start, result), Trust: fixtures.Verified}}}
}
