package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"

	"replaybench/fixtures"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

func TestAFileOverItsLimitIsRefusedUnread(t *testing.T) {
	t.Parallel()
	for file, limit := range map[string]int{
		"suites/core.yaml": 4, "rules.md": 4, "fixtures/c00/fixture.yaml": 4, "fixtures/c00/final.diff": 16, "fixtures/c00/session.jsonl": 256, "out/run.json": 256,
	} {
		p := manyCases(t, 1)
		p.write(map[string]string{"rules.md": "x"})
		p.suite("candidates: {ruled: {engine: recorded, files: {AGENTS.md: ../rules.md}}}")
		p.exits(0, "run", "--out", "out")
		// No machine could load a file of this size.
		if err := os.Truncate(filepath.Join(p.dir, file), 1<<40); err != nil {
			t.Fatal(err)
		}
		contains(t, p.exits(2, "run", "--out", "out", "--resume").stderr, filepath.Base(file), fmt.Sprintf("over the limit of %d MiB", limit))
	}
}

func TestFilesAsPeopleSaveThemGiveTheSameResult(t *testing.T) {
	t.Parallel()
	dos := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	for name, save := range map[string]func(string) string{
		"a byte order mark": func(text string) string { return "\ufeff" + text },
		"CRLF":              dos,
		"blank lines":       func(text string) string { return text + "\n\n" },
		"no last newline":   func(text string) string { return strings.TrimRight(text, "\n") },
		"UTF-16, as PowerShell writes it": func(text string) string {
			data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+dos(text+"\n"))))
			return string(data)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, map[string]string{"a.txt": "one\ntwo\n"})
			p.suite("checks:\n  - run: |\n      test -f a.txt\n      test \"$(tail -n 1 a.txt)\" = café\n")
			p.record("c", nil, recordedTurn{prompt: "Write café.", writes: map[string]string{"a.txt": "one\ncafé\n", "z.bin": "\x00\x01"}})
			clean := p.run(0)
			for _, file := range []string{"suites/core.yaml", "fixtures/c/fixture.yaml", "fixtures/c/session.jsonl", "fixtures/c/final.diff", "fixtures/c/turns/1.diff"} {
				p.write(map[string]string{file: save(p.read(file))})
			}
			run := p.run(0)
			equal(t, "the grader", run.Cases[0].GradedBy, record.ByChecks)
			equal(t, "the result", testenv.Read(t, run.Dir, run.Trials[0].Dir, "final.diff"), testenv.Read(t, clean.Dir, clean.Trials[0].Dir, "final.diff"))
			p.run(1, "--model", "mutant")
		})
	}
}

func TestAReplyThatNeverEndsIsCutOff(t *testing.T) {
	t.Parallel()
	words := strings.Repeat("again and ", 3000)
	const (
		anthropicStart = "event: message_start\ndata: {\"type\":\"message_start\",\"message\":{\"model\":\"m\"}}\n\n" +
			"event: content_block_start\ndata: {\"type\":\"content_block_start\",\"index\":0,\"content_block\":{\"type\":\"text\",\"text\":\"\"}}\n\n"
		relayed = `curl -s -H "Authorization: Bearer $OPENAI_API_KEY" $OPENAI_BASE_URL/chat/completions -d '{"model":"m"}'`
	)
	chat := `data: {"choices":[{"delta":{"content":"` + words + "\"}}]}\n\n"
	for model, c := range map[string]struct{ start, again string }{
		"openai-chat/m": {"", chat},
		"relayed":       {"", chat},
		"openai/m":      {"", `data: {"type":"response.output_text.delta","delta":"` + words + "\"}\n\n"},
		"anthropic/m": {anthropicStart,
			"event: content_block_delta\ndata: {\"type\":\"content_block_delta\",\"index\":0,\"delta\":{\"type\":\"text_delta\",\"text\":\"" + words + "\"}}\n\n"},
	} {
		t.Run(model, func(t *testing.T) {
			testenv.Program(t, "curl")
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				_, err := io.WriteString(w, c.start)
				for sent := 0; err == nil && sent < 1<<30; sent += len(c.again) {
					_, err = io.WriteString(w, c.again)
				}
			}))
			defer server.Close()
			p := manyCases(t, 1)
			program(t, filepath.Join(p.dir, "agent"), relayed)
			p.suite("candidates: {relayed: {engine: command, model: m, provider: openai, command: [../agent]}}")
			p.env = append(p.env, "OPENAI_BASE_URL="+server.URL, "ANTHROPIC_BASE_URL="+server.URL)
			equal(t, "the reason", p.run(1, "--model", model, "--trials", "1").Trials[0].Reason, "turn 1: a reply did not end, and was cut off at 64 MiB")
		})
	}
}

func TestAStrayLogIsPackedAndStillReachesTheChecks(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	large := strings.Repeat("a line of the recorded data\n", 50_000)
	p.record("c", []fixtures.Check{{Run: "test ! -f test.log || tail -n 1 test.log | grep -x 1500000"}},
		recordedTurn{prompt: "Write the data.", writes: map[string]string{"data.txt": large}})
	p.serve(func(r scripted.Request) scripted.Reply {
		return scripted.Steps(r, bash("seq 1000000 1500000 >test.log; yes a line of the recorded data | head -n 50000 >data.txt; echo small >small.txt"))
	})
	run := p.run(0, "--model", "openai/m")
	diff := testenv.Read(t, run.Dir, run.Trials[0].Dir, "final.diff")
	contains(t, diff, "+a line of the recorded data\n", "+small\n", "GIT binary patch")
	lacks(t, diff, "+1000001\n")
}

func TestALogWrittenOverAFileStillCountsAsItsLoss(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"data.txt": strings.Repeat("a line of data\n", 500)})
	p.record("c", nil, recordedTurn{prompt: "Take notes.", writes: map[string]string{"notes.txt": "notes\n"}})
	p.serve(func(r scripted.Request) scripted.Reply {
		return scripted.Steps(r, bash("echo notes >notes.txt; seq 1000000 1200000 >data.txt"))
	})
	contains(t, p.run(1, "--model", "openai/m", "--trials", "1").Cases[0].Reason, "removes 500 lines")
}

func TestASignalEndsARunThatIsStuckAndKeepsItsTrials(t *testing.T) {
	t.Parallel()
	p := manyCases(t, 3)
	// Writing this report blocks, and no context can end that.
	p.serve(func(r scripted.Request) scripted.Reply {
		if r.Prompt == "2" && r.Step == 0 {
			_ = syscall.Mkfifo(filepath.Join(p.dir, "out", "junit.xml.partial"), 0o600)
		}
		return scripted.Steps(r, writeNotes)
	})
	cmd := p.command(twoTrials("out")...)
	progress, err := cmd.StderrPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	for lines, ended := bufio.NewScanner(progress), 0; ended < 6 && lines.Scan(); {
		ended += strings.Count(lines.Text(), "pass")
	}
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()
	equal(t, "the exit code", cmd.ProcessState.ExitCode(), exitInterrupted)
	removeAll(t, filepath.Join(p.dir, "out", "junit.xml.partial"))
	contains(t, p.exits(0, "report", "out").stdout, "3 of 3 cases passed")
}
