package compare_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"replaybench/compare"
)

// TestCalibration grades variants of real changes under the default thresholds.
// With -v it prints the figures in docs/comparison.md. Tune on the tuning half
// alone: -run 'Calibration/.*/tuning'.
func TestCalibration(t *testing.T) {
	for name, load := range map[string]func(*testing.T) []sample{"sessions": sessionSamples, "commits": commitSamples} {
		t.Run(name, func(t *testing.T) {
			all := load(t)
			slices.SortFunc(all, func(a, b sample) int { return cmp.Compare(a.id, b.id) })
			for half, heldOut := range map[string]bool{"tuning": false, "held-out": true} {
				t.Run(half, func(t *testing.T) {
					samples := slices.DeleteFunc(slices.Clone(all), func(s sample) bool { return s.heldOut() != heldOut })
					t.Logf("%d changes", len(samples))
					wantMostRight(t, "harmless", samples, harmless, true)
					wantMostRight(t, "harmful", samples, harmful, false)
					gradeVariant(t, samples, unscored[0], false)
				})
			}
		})
	}
}

func wantMostRight(t *testing.T, kind string, samples []sample, variants []variant, pass bool) {
	t.Helper()
	right, pairs := 0, 0
	for _, v := range variants {
		r, n := gradeVariant(t, samples, v, pass)
		right, pairs = right+r, pairs+n
	}
	t.Logf("%-30s %d of %d", "all "+kind, right, pairs)
	if pairs < 30 || 10*right < 9*pairs {
		t.Errorf("%d of %d %s pairs are graded right, want 90%% of at least 30", right, pairs, kind)
	}
}

func gradeVariant(t *testing.T, samples []sample, v variant, pass bool) (right, pairs int) {
	t.Helper()
	var wrong []string
	for i, s := range samples {
		start, replay := v.make(s, slices.Concat(samples[i+1:], samples[:i]))
		if replay == nil {
			continue
		}
		recorded := start.with(s.after)
		maps.DeleteFunc(recorded, func(path, _ string) bool { return s.before.file(path) != nil && s.after.file(path) == nil })
		turn := mustCompare(t, oneTurn(start, recorded), oneTurn(start, replay), compare.Options{}).Turns[0]
		if pairs++; (turn.Unlike == "") != pass {
			wrong = append(wrong, s.name)
		}
		dump(v.name, s.name, pass, turn)
	}
	t.Logf("%-30s %d of %d %s", v.name, pairs-len(wrong), pairs, wrong[:min(len(wrong), 4)])
	return pairs - len(wrong), pairs
}
