package diff

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"replaybench/compare"
	"replaybench/internal/testkit/testenv"
)

func diffOf(t *testing.T, pathA, pathB string) *Diff {
	t.Helper()
	a, err := Open(pathA)
	if err != nil {
		t.Fatal(err)
	}
	b, err := Open(pathB)
	if err != nil {
		t.Fatal(err)
	}
	diff, err := Compare(a, b)
	if err != nil {
		t.Fatal(err)
	}
	return diff
}

func TestOneTaskInFourAgentsIsAlike(t *testing.T) {
	var logs []string
	for _, pattern := range []string{"claude-code/*/*.jsonl", "codex/*/rollout-*", "codex-direct-tools/*/rollout-*", "gemini-cli/*/session-*", "opencode/*/export.json"} {
		found, _ := filepath.Glob(filepath.Join(testenv.Data(t, "recorded"), strings.Replace(pattern, "*", "transcript", 1)))
		logs = append(logs, found[0])
	}
	for _, a := range logs {
		for _, b := range logs {
			diff := diffOf(t, a, b)
			unmatched := slices.ContainsFunc(diff.Turns[0].Steps, func(s compare.Step) bool { return s.Original == nil || s.Replay == nil })
			if final := diff.Final; unmatched || diff.Divergence != "" || !final.Alike || final.Similarity != 1 || final.SharedLines != 11 {
				t.Errorf("%s and %s: %q, %+v", a, b, diff.Divergence, final)
			}
		}
	}
}

func TestEveryPublicSessionEqualsItself(t *testing.T) {
	logs, _ := filepath.Glob(testenv.Data(t, "public") + "/*/*.*[^t]")
	compared := 0
	for _, log := range logs {
		if _, err := Open(log); err != nil && strings.Contains(err.Error(), "holds no turn") {
			continue
		}
		if compared++; diffOf(t, log, log).Divergence != "" {
			t.Errorf("%s differs from itself", log)
		}
	}
	if compared < 30 {
		t.Errorf("only %d sessions were compared", compared)
	}
}

func TestTextIsColouredAndHarmless(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"a/fixture.yaml": "prompts: [\"Fix \\e[2Jit\\r\\a\"]\n",
		"a/final.diff":   "diff --git \"a/\\033]0;x\\n\" \"b/\\033]0;x\\n\"\nnew file mode 100644\n",
		"b/fixture.yaml": "prompts: [Fix it]\n",
		"b/final.diff":   "",
	})
	for _, colour := range []bool{false, true} {
		var out strings.Builder
		if err := diffOf(t, filepath.Join(dir, "a"), filepath.Join(dir, "b")).WriteText(&out, colour); err != nil {
			t.Fatal(err)
		}
		bare := strings.NewReplacer("\x1b[0m", "", "\x1b[1m", "", "\x1b[31m", "", "\x1b[32m", "", "\x1b[33m", "").Replace(out.String())
		if strings.ContainsAny(bare, "\x1b\r\a") || strings.Contains(out.String(), "\x1b[31m  - file") != colour || !strings.Contains(bare, "never edits") {
			t.Errorf("colour %v: got %q", colour, out.String())
		}
	}
}
