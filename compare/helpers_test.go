package compare_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/git/patch"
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
	results, now := make([]files, len(steps)), start
	for i, step := range steps {
		now = now.with(step)
		results[i] = now
	}
	return reaching(start, results...)
}

// reaching returns a turn that leaves each of the results.
func reaching(start files, results ...files) []fixtures.Turn {
	turns := make([]fixtures.Turn, len(results))
	for i, result := range results {
		turns[i] = fixtures.Turn{Turn: session.Turn{Number: i + 1}, After: fixtures.Tree{Diff: diffOf(start, result), Trust: fixtures.Verified}}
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

// withKept joins two sets of changes, deletions included.
func (f files) withKept(changes files) files {
	both := maps.Clone(f)
	maps.Copy(both, changes)
	return both
}

func commands(scripts ...string) []session.Call {
	calls := make([]session.Call, len(scripts))
	for i, script := range scripts {
		calls[i] = session.Call{Seq: i + 1, Tool: "bash", Action: session.ActionRun, Command: script, Outcome: session.Succeeded}
	}
	return calls
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}
