package words

import "testing"

func TestWords(t *testing.T) {
	known := []string{"baseline", "mode", "models"}
	for got, want := range map[string]string{
		Count(1, "case"):            "1 case",
		Count(0, "case"):            "0 cases",
		List(known, 3):              "baseline, mode, models",
		List(known, 1):              "baseline and 2 more",
		Suggest("Baselin", known):   `did you mean "baseline"?`,
		Suggest("modles", known):    `did you mean "models"?`,
		Suggest("timeout", known):   "use one of baseline, mode, models",
		Line("héllo\n  world", 20):  "héllo world",
		Line("héllo\n  world!", 10): "héllo wor…",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
