package redact

import (
	"path/filepath"
	"slices"
	"testing"

	"replaybench/fixtures/formats"
	"replaybench/internal/testkit/testenv"
)

// The published sessions are full of code, hashes and ids. They hold no credential
// but the made-up ones of tests.
func TestPublishedSessionsStayWhole(t *testing.T) {
	logs, _ := filepath.Glob(testenv.Data(t, "public", "*", "*"))
	madeUp := []string{"foo$bar", "incorrect", "originalpass", "test123", "testpass", "TARGETSECRET999", "SUPERSECRET123", "SECRET2"}
	read := 0
	for _, log := range logs {
		s, err := formats.Read(log)
		if err != nil {
			continue
		}
		read++
		for _, f := range new(Secrets).LearnSession(s).found {
			if slices.Contains(madeUp, f.Secret) {
				continue
			}
			t.Errorf("%s: %s takes %q behind %q for a secret", filepath.Base(log), f.Rule, f.Secret, f.Lead)
		}
	}
	if read < 30 {
		t.Errorf("only %d sessions were read", read)
	}
}
