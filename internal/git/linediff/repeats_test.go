package linediff

import (
	"testing"

	"pgregory.net/rapid"
)

func TestMatchRepeatsKeepsAsManyAsGoDiff(t *testing.T) {
	draw := func(t *rapid.T) []line {
		lines := make([]line, rapid.IntRange(1, 300).Draw(t, "length"))
		for i := range lines {
			lines[i] = line{number: i, symbol: rapid.IntRange(0, 5).Draw(t, "symbol")}
		}
		return lines
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := draw(t), draw(t)
		want, got, lastA, lastB := 0, 0, -1, -1
		matchExactly(a, b, func(int, int) { want++ })
		matchRepeats(a, b, func(i, j int) {
			if i <= lastA || j <= lastB || a[i].symbol != b[j].symbol {
				t.Fatalf("keeps %d and %d, after %d and %d", i, j, lastA, lastB)
			}
			got, lastA, lastB = got+1, i, j
		})
		if got != want {
			t.Fatalf("keeps %d lines, want %d", got, want)
		}
	})
}
