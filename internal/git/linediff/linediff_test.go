package linediff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"replaybench/internal/testkit/testenv"
)

var texts = rapid.Custom(func(t *rapid.T) string {
	lines := rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n", "e\n", "\n", "a\r\n", "\xe9\n", "\xe8\n"})
	return strings.Join(rapid.SliceOfN(lines, 0, 40).Draw(t, "lines"), "") + rapid.SampledFrom([]string{"", "a"}).Draw(t, "end")
})

// rebuild applies the edits to before, and counts the lines that they mark.
func rebuild(before, after []string) (rebuilt []string, marked int) {
	next := 0
	for _, e := range Diff(before, after) {
		rebuilt = append(append(rebuilt, before[next:e.OldStart]...), after[e.NewStart:e.NewEnd]...)
		marked += e.OldEnd - e.OldStart + e.NewEnd - e.NewStart
		next = e.OldEnd
	}
	return append(rebuilt, before[next:]...), marked
}

func longestCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(row)
		for j, y := range b {
			if row[j+1] = max(row[j], above[j+1]); x == y {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}

func TestDiffIsCorrectAndMinimal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := Split(texts.Draw(t, "before")), Split(texts.Draw(t, "after"))
		rebuilt, marked := rebuild(a, b)
		if least := len(a) + len(b) - 2*longestCommon(a, b); !slices.Equal(rebuilt, b) || marked != least {
			t.Fatalf("rebuilt %q by marking %d lines; %d suffice", rebuilt, marked, least)
		}
	})
}

func TestCountAgreesWithGit(t *testing.T) {
	before, after := map[string]string{}, map[string]string{}
	for i := range 300 {
		before[fmt.Sprint(i)], after[fmt.Sprint(i)] = texts.Example(2*i), texts.Example(2*i+1)
	}
	dir, _ := testenv.Repo(t, before)
	testenv.Write(t, dir, after)
	numstat := testenv.Git(t, dir, "diff", "--numstat", "--minimal") + "\n"
	for name := range before {
		added, removed := 0, 0
		for _, e := range Diff(Split(before[name]), Split(after[name])) {
			added, removed = added+e.NewEnd-e.NewStart, removed+e.OldEnd-e.OldStart
		}
		row := fmt.Sprintf("\n%d\t%d\t%s\n", added, removed, name)
		if before[name] != after[name] && !strings.Contains("\n"+numstat, row) {
			t.Errorf("git does not count +%d -%d from %q to %q", added, removed, before[name], after[name])
		}
	}
}

func TestHugeTexts(t *testing.T) {
	distinct := make([]string, 1_200_000)
	for i := range distinct {
		distinct[i] = fmt.Sprintln(i)
	}
	swapped := slices.Clone(distinct)
	swapped[0], swapped[len(swapped)-1] = swapped[len(swapped)-1], swapped[0]
	if rebuilt, marked := rebuild(distinct, swapped); !slices.Equal(rebuilt, swapped) || marked != 4 {
		t.Errorf("swapping two of 1.2 million lines marks %d, want 4 and the same text", marked)
	}

	random := rand.New(rand.NewPCG(1, 2))
	a, b := make([]string, 30_000), make([]string, 31_000)
	for _, side := range [][]string{a, b} {
		for i := range side {
			side[i] = distinct[random.IntN(4)]
		}
	}
	if rebuilt, marked := rebuild(a, b); !slices.Equal(rebuilt, b) {
		t.Errorf("repeated lines: marked %d, rebuilt correctly: %t", marked, slices.Equal(rebuilt, b))
	}
}
