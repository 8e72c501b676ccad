package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"replaybench/fixtures"
	"replaybench/internal/testkit/testenv"
)

// interrupt runs the program until a file appears, and then sends it a signal.
func (p *project) interrupt(signal os.Signal, marker string, args ...string) output {
	p.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := p.command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); !exists(marker) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	_ = cmd.Process.Signal(signal)
	_ = cmd.Wait()
	removeAll(p.t, marker)
	return output{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func TestAnInterruptedValidatePrintsWhatItFinished(t *testing.T) {
	t.Parallel()
	p, marker := manyCases(t, 2), filepath.Join(t.TempDir(), "stuck")
	for name, check := range map[string]string{"c02": "false", "c03": "touch " + marker + "; sleep 60", "c04": "true"} {
		p.record(name, []fixtures.Check{{Run: check}}, recordedTurn{prompt: "Go.", writes: map[string]string{"notes.txt": "notes\n"}})
	}
	args := []string{"validate", "--jobs", "1", "--sandbox", "off"}
	out := p.interrupt(os.Interrupt, marker, args...)
	equal(t, "the exit code", out.code, exitInterrupted)
	contains(t, out.stdout, "core/c01  valid", "core/c02  invalid", "2 of 3 cases valid", "Interrupted with 2 of 5 cases left")
	lacks(t, out.stdout, "c03")

	out = p.interrupt(syscall.SIGTERM, marker, append(args, "--json")...)
	equal(t, "the exit code", out.code, exitInterrupted)
	equal(t, "the JSON", gjson.Get(out.stdout, "[cases.#.name,unfinished]").Raw, `[["c00","c01","c02"],2]`)
}

func TestAnInterruptedImportPrintsWhatItWrote(t *testing.T) {
	t.Parallel()
	p, marker := newProject(t, map[string]string{"notes.txt": "no notes yet\n"}), filepath.Join(t.TempDir(), "stuck")
	logs := t.TempDir()
	for i, word := range []string{"first", "stuck", "last"} {
		log := strings.NewReplacer("/home/dev/project", p.dir, "some notes", word, `"s1"`, fmt.Sprintf(`"s%d"`, i), `"u1"`, fmt.Sprintf(`"u1-%d"`, i))
		testenv.Write(t, logs, map[string]string{fmt.Sprint(i, ".jsonl"): log.Replace(testenv.Read(t, "testdata", "notes-session.jsonl"))})
	}
	args := []string{"import", logs, "--sandbox", "off", "--check", "if grep -q stuck notes.txt; then touch " + marker + "; sleep 60; fi"}
	out := p.interrupt(os.Interrupt, marker, args...)
	equal(t, "the exit code", out.code, exitInterrupted)
	contains(t, out.stdout, "1 case written to fixtures", "Interrupted with 2 cases left")
	equal(t, "the fixtures", p.listed("cases.#.prompt"), `["Replace the placeholder in notes.txt with the words: first"]`)

	// This time it is stopped before it writes any.
	out = p.interrupt(syscall.SIGTERM, marker, append(args, "--json")...)
	equal(t, "the exit code", out.code, exitInterrupted)
	equal(t, "the JSON", gjson.Get(out.stdout, "[cases,skipped.#,unfinished.cases]").Raw, `[[],1,2]`)
	contains(t, p.exits(0, "import", logs, "--no-verify").stdout, "2 cases written to fixtures, 1 already there")
}
