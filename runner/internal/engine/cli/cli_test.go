package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

func newHost(t *testing.T) *Host {
	t.Helper()
	home, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = home.Close() })
	return &Host{Home: home}
}

func TestATranscriptIsReadOnlyFromPlainFilesAtHome(t *testing.T) {
	const row = `{"type":%q,"uuid":%[1]q,"parentUuid":%s,"sessionId":"s","timestamp":"2026-01-01T00:00:00.000Z","message":{"content":[{"type":"text","text":"private"}]}}` + "\n"
	log := map[string]string{"p/s.jsonl": fmt.Sprintf(row, "user", "null") + fmt.Sprintf(row, "assistant", `"user"`)}
	outside := t.TempDir()
	testenv.Write(t, outside, log)
	for name, plant := range map[string]func(*Host) error{
		"a plain file":    func(h *Host) error { return os.CopyFS(h.InHome("logs"), os.DirFS(outside)) },
		"a linked file":   func(h *Host) error { return h.Link("logs/p/s.jsonl", outside+"/p/s.jsonl") },
		"a linked folder": func(h *Host) error { return h.Link("logs/p", outside+"/p") },
		"a linked top":    func(h *Host) error { return h.Link("logs", outside) },
		"a pipe":          func(h *Host) error { return syscall.Mkfifo(h.InHome("logs"), 0o600) },
	} {
		h, c, told := newHost(t), Conversation{}, false
		if err := plant(h); err != nil {
			t.Fatal(err)
		}
		err := h.EmitLog(&c, Log{Dir: "logs", Glob: "*/s.jsonl", Since: time.Unix(0, 0)}, func(e session.Event) { told = told || e.Text == "private" })
		if plain := name == "a plain file"; err != nil || told != plain || c.Lost == plain {
			t.Errorf("%s: told %t, lost %t, %v", name, told, c.Lost, err)
		}
	}
}

func TestSettingsAreNotWrittenThroughALink(t *testing.T) {
	h, outside := newHost(t), t.TempDir()
	for _, link := range []string{"a/settings", "b"} {
		if err := h.Link(link, filepath.Join(outside, filepath.Dir(link))); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := h.Write("a/settings", nil, 0o600); err != nil {
		t.Errorf("a linked file is not replaced: %v", err)
	}
	_, err := h.Write("b/settings", nil, 0o600)
	if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
		t.Errorf("outside: %v, %v", written, err)
	}
}
