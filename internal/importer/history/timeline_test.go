package history

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"replaybench/internal/git"
	"replaybench/internal/testkit/testenv"
)

// The index must answer as a walk through all commits does, though their clocks disagree.
func TestTheTimelineAgreesWithAFullScan(t *testing.T) {
	const commits, epoch = 200, 1_700_000_000
	random, dir := rand.New(rand.NewPCG(1, 2)), t.TempDir()
	var script strings.Builder
	for i := range commits {
		committed := epoch + 10*i + random.IntN(60)
		fmt.Fprintf(&script, "commit refs/heads/main\nauthor A <a@example.com> %d +0000\ncommitter A <a@example.com> %d +0000\ndata 0\n", committed-random.IntN(99), committed)
	}
	testenv.Git(t, dir, "init", "-q", "-b", "main")
	load := exec.Command("git", "fast-import", "--quiet")
	load.Dir, load.Env, load.Stdin = dir, testenv.Environ(t), strings.NewReader(script.String())
	if out, err := load.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	repo, err := git.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	h, err := Load(repo)
	if err != nil || len(h.Commits) != commits {
		t.Fatal(err)
	}
	for _, c := range h.Commits {
		since, deadline := c.Committed, c.Committed.Add(45*time.Second)
		var newest string
		var before, during int
		for _, other := range h.Commits {
			if other.Committed.Before(since) {
				if before++; newest == "" {
					newest = other.ID
				}
			} else if !other.Authored.After(deadline) {
				during++
			}
		}
		got := fmt.Sprint(h.Commit(c.ID[:9]) == c, h.Newest(h.Tip, since), len(slices.Collect(h.Before(since))), len(slices.Collect(h.During(since, deadline))))
		if want := fmt.Sprint(true, newest, before, during); got != want {
			t.Fatalf("at %s: got %s, want %s", since, got, want)
		}
	}
}
