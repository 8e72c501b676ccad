package compare_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"replaybench/compare"
)

func TestFirst(t *testing.T) {
	start := files{"a.go": "package a\n\nfunc Add(a, b int) int { return a - b }\n"}
	one, two := files{"a.go": "package a\n\nfunc Add(a, b int) int { return a + b }\n"}, files{"README.md": "Add adds.\n"}
	if d := cmp.Diff(map[int]string{2: "never edits README.md"}, failures(t, turnsOf(start, one, two), turnsOf(start, one, nil), compare.Options{})); d != "" {
		t.Error(d)
	}
	if got := failures(t, turnsOf(start, one, two), turnsOf(start, two, one), compare.Options{}); len(got) > 0 {
		t.Error(got)
	}
}
