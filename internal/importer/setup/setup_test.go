package setup

import (
	"strings"
	"testing"

	"replaybench/internal/testkit/testenv"
)

func TestGuess(t *testing.T) {
	for files, want := range map[string]string{
		"README.md": "",
		"go.mod package.json pnpm-lock.yaml web/package.json": "go mod download; pnpm install --frozen-lockfile",
		"pyproject.toml uv.lock Cargo.toml":                   "uv sync --frozen; cargo fetch",
		"api/go.mod web/package-lock.json examples/go.mod":    "cd ./api && go mod download; cd ./web && npm ci",
	} {
		dir := t.TempDir()
		for name := range strings.FieldsSeq(files) {
			testenv.Write(t, dir, map[string]string{name: ""})
		}
		if got := strings.Join(Guess(dir), "; "); got != want {
			t.Errorf("%s: got %q, want %q", files, got, want)
		}
	}
}
