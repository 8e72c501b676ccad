package compare_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/internal/testkit/testenv"
)

var (
	anyPath   = rapid.SampledFrom([]string{"a.go", "b.go", "lib/c.py", "a_test.go", "README.md", "go.sum"})
	anyLine   = rapid.SampledFrom([]string{"x := f(y)\n", "}\n", "\n", "  return 'z',\r\n", "// note\n", "# é\n", "p q r\n", "if a < b {\n", "end"})
	anyScript = rapid.SampledFrom([]string{"cat a.go", "cat /w/b.go", "rg x | head", "go test ./...", "echo 1 >> a.go", "if (", ""})
)

// drawChanges edits, adds, deletes or renames some files.
func drawChanges(t *rapid.T, now files, line *rapid.Generator[string]) files {
	changes := files{}
	for _, path := range rapid.SliceOfN(anyPath, 0, 3).Draw(t, "paths") {
		lines := slices.Collect(strings.Lines(now[path]))
		switch rapid.IntRange(0, 7).Draw(t, "kind") {
		case 0:
			changes[path] = gone
		case 1:
			changes[anyPath.Draw(t, "to")], changes[path] = now[path], gone
		default:
			from := rapid.IntRange(0, len(lines)).Draw(t, "from")
			to := min(len(lines), from+rapid.IntRange(0, 3).Draw(t, "cut"))
			changes[path] = strings.Join(slices.Replace(lines, from, to, rapid.SliceOfN(line, 0, 25).Draw(t, "lines")...), "")
		}
	}
	return changes
}

func drawStart(t *rapid.T, line *rapid.Generator[string]) files {
	start := files{}
	for _, path := range rapid.SliceOfN(anyPath, 0, 4).Draw(t, "start") {
		start[path] = strings.Join(rapid.SliceOfN(line, 0, 60).Draw(t, "lines"), "")
	}
	return start
}

func drawTurns(t *rapid.T, start files) []fixtures.Turn {
	steps, now := make([]files, rapid.IntRange(1, 4).Draw(t, "turns")), start
	for i := range steps {
		steps[i] = drawChanges(t, now, anyLine)
		now = now.with(steps[i])
	}
	turns := turnsOf(start, steps...)
	for i := range turns {
		turns[i].Prompt = "Mend `f` in b.go"
		turns[i].Calls = commands(rapid.SliceOfN(anyScript, 0, 8).Draw(t, "calls")...)
	}
	return turns
}

func TestSessionEqualsItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		turns := drawTurns(t, drawStart(t, anyLine))
		from := rapid.IntRange(0, len(turns)-1).Draw(t, "from")
		result := mustCompare(t, turns, turns[from:], compare.Options{Anchored: rapid.Bool().Draw(t, "anchored")})
		if result.Divergence != "" || result.Original != result.Replay || result.Final.Similarity != 1 {
			t.Fatalf("%+v", result)
		}
		for _, turn := range result.Turns {
			e := turn.Edits
			unmatched := slices.ContainsFunc(turn.Steps, func(s compare.Step) bool { return !reflect.DeepEqual(s.Original, s.Replay) })
			if unmatched || turn.Fit != compare.FitResume || turn.DriftUnits != 0 || len(turn.Findings) > 0 ||
				e.Done != 1 || e.Original != e.Replay || e.SharedLines != e.Original.Added+e.Original.Removed {
				t.Fatalf("%+v with %+v", turn, e)
			}
		}
	})
}

func TestScoresStayInRangeAndRepeat(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := drawStart(t, anyLine)
		original := drawTurns(t, start)
		if rapid.Bool().Draw(t, "another start") {
			start = drawStart(t, anyLine)
		}
		replay, options := drawTurns(t, start), compare.Options{Anchored: rapid.Bool().Draw(t, "anchored"), Forbid: []string{"lib"}}
		original[rapid.IntRange(0, len(original)-1).Draw(t, "doubted")].After.Trust = rapid.SampledFrom([]fixtures.Trust{fixtures.Estimated, fixtures.Unknown}).Draw(t, "trust")
		result := mustCompare(t, original, replay, options)
		if again := mustCompare(t, original, replay, options); !reflect.DeepEqual(result, again) {
			t.Fatalf("%+v, and then %+v", result, again)
		}
		for _, turn := range append(result.Turns, compare.Turn{Edits: result.Final}) {
			if e := turn.Edits; e != nil && (!(e.Done >= 0 && e.Done <= 1 && e.Similarity >= 0 && e.Similarity <= 1) ||
				e.SharedLines > min(e.Original.Added, e.Replay.Added)+min(e.Original.Removed, e.Replay.Removed)) {
				t.Fatalf("%+v", e)
			}
		}
	})
}

func TestMutantFails(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := drawTurns(t, drawStart(t, anyLine))
		last := len(original) - 1
		if len(mustCompare(t, original, original, compare.Options{}).Turns[last].Edits.Files) == 0 {
			t.Skip("the last turn changes nothing but layout")
		}
		mutant := slices.Clone(original)
		if mutant[last].After.Diff = nil; last > 0 {
			mutant[last].After = original[last-1].After
		}
		if turn := mustCompare(t, original, mutant, compare.Options{}).Turns[last]; !turn.Graded || turn.Unlike == "" {
			t.Fatalf("%+v", turn)
		}
	})
}

// Real git writes the diffs from the start, and counts the lines of each turn.
func TestLineCountsAgreeWithGit(t *testing.T) {
	line := rapid.Map(rapid.IntRange(0, 30), func(n int) string { return fmt.Sprintf("line%d\n", n) })
	dir, _ := testenv.Repo(t, map[string]string{"seed": ""})
	store := func(tree files) string {
		for path := range strings.FieldsSeq(testenv.Git(t, dir, "ls-files")) {
			must(t, os.Remove(filepath.Join(dir, path)))
		}
		testenv.Write(t, dir, tree)
		testenv.Git(t, dir, "add", "-A")
		return testenv.Git(t, dir, "write-tree")
	}
	rapid.Check(t, func(rt *rapid.T) {
		now := drawStart(rt, line)
		trees, turns := []string{store(now)}, turnsOf(nil, nil, nil)
		for i := range turns {
			now = now.with(drawChanges(rt, now, line))
			trees = append(trees, store(now))
			turns[i].After.Diff = []byte(testenv.Git(t, dir, "diff", "--minimal", "--no-renames", trees[0], trees[i+1]) + "\n")
		}
		for i, turn := range mustCompare(rt, turns, turns, compare.Options{}).Turns {
			got, want := map[string]compare.Lines{}, map[string]compare.Lines{}
			for _, file := range turn.Edits.Files {
				got[file.Path] = *file.Original
			}
			for row := range strings.Lines(testenv.Git(t, dir, "diff", "--numstat", "--minimal", "--no-renames", trees[i], trees[i+1])) {
				var lines compare.Lines
				var path string
				if _, err := fmt.Sscan(row, &lines.Added, &lines.Removed, &path); err != nil {
					rt.Fatal(err)
				}
				want[path] = lines
			}
			if !maps.Equal(got, want) {
				rt.Fatalf("turn %d: got %v, git counts %v", turn.Number, got, want)
			}
		}
	})
}
