package bench

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"replaybench/internal/testkit/testenv"
)

// BenchmarkImport imports 50 sessions into a repository of 50 commits, and 500 into one of 500.
// It gives CPU time, git's included, and a second import's as a share of the first's.
func BenchmarkImport(b *testing.B) {
	const few, many = 50, 500
	program := build(b)
	for name, shape := range map[string]importShape{"own-files": {}, "one-file": {shared: true}, "dirty": {dirty: true}, "one-dirty-file": {true, true}} {
		b.Run(name, func(b *testing.B) {
			small, large := record(b, few, shape), record(b, many, shape)
			var usual, grown, again []float64
			for b.Loop() {
				out := b.TempDir()
				usual = append(usual, small.importInto(b, program, b.TempDir(), few))
				grown = append(grown, large.importInto(b, program, out, many))
				again = append(again, large.importInto(b, program, out, 0))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(usual), "50-cpu-s")
			b.ReportMetric(median(grown), "500-cpu-s")
			b.ReportMetric(median(grown)/median(usual), "x-cpu")
			b.ReportMetric(100*median(again)/median(grown), "%-again")
		})
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// An importShape says whether the sessions all edit one file, and whether that has a
// line which is never committed, so that no commit fits and the most are tried.
type importShape struct{ shared, dirty bool }

// A recorded is a repository, and a home folder with the Claude Code sessions that made its commits.
type recorded struct{ repo, home string }

func record(b *testing.B, sessions int, shape importShape) recorded {
	b.Helper()
	r := recorded{b.TempDir(), b.TempDir()}
	files, byHand := sessions, ""
	if shape.shared {
		files = 1
	}
	if shape.dirty {
		byHand = "# by hand\n"
	}
	clock := time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)
	var history strings.Builder
	commit := func(subject string, changed map[string]string) {
		clock = clock.Add(10 * time.Minute)
		fmt.Fprintf(&history, "commit refs/heads/main\ncommitter A <a@example.com> %d +0000\ndata %d\n%s\n", clock.Unix(), len(subject), subject)
		for name, text := range changed {
			fmt.Fprintf(&history, "M 100644 inline %s\ndata %d\n%s\n", name, len(text), text)
		}
	}
	name := func(i int) string { return fmt.Sprintf("src/part%d.py", i%files) }
	texts, logs := map[string]string{}, map[string]string{}
	for i := range files {
		texts[name(i)] = "def delay(attempt):\n    return 0\n"
	}
	commit("Start", texts)
	for i := range sessions {
		before, id := texts[name(i)], fmt.Sprintf("%08d-0000-4000-8000-000000000000", i)
		file, old, made := filepath.Join(r.repo, name(i)), strings.Split(before, "\n")[1], fmt.Sprintf("    return attempt * %d + 1", i)
		type object = map[string]any
		for n, row := range []object{
			{"type": "user", "message": object{"role": "user", "content": fmt.Sprint("Multiply the delay by ", i)}},
			{"type": "assistant", "message": object{"id": "m", "role": "assistant", "content": []object{
				{"type": "tool_use", "id": "c", "name": "Edit", "input": object{"file_path": file, "old_string": old, "new_string": made}},
			}}},
			{"type": "user", "toolUseResult": object{"filePath": file, "oldString": old, "newString": made, "originalFile": before + byHand},
				"message": object{"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": "c", "content": "Done."}}}},
		} {
			clock = clock.Add(time.Minute)
			row["sessionId"], row["cwd"], row["gitBranch"], row["timestamp"] = id, r.repo, "main", clock.Format(time.RFC3339)
			row["uuid"], row["parentUuid"] = fmt.Sprint(n+1), fmt.Sprint(n)
			line, err := json.Marshal(row)
			if err != nil {
				b.Fatal(err)
			}
			logs[".claude/projects/p/"+id+".jsonl"] += string(line) + "\n"
		}
		texts[name(i)] = strings.Replace(before, old, made, 1)
		commit(fmt.Sprint("Multiply the delay by ", i), map[string]string{name(i): texts[name(i)]})
	}
	testenv.Write(b, r.home, logs)
	testenv.Git(b, r.repo, "init", "-q", "-b", "main")
	load := exec.Command("git", "fast-import", "--quiet")
	load.Dir, load.Env, load.Stdin = r.repo, testenv.Environ(b), strings.NewReader(history.String())
	if out, err := load.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return r
}

// importInto does a bare import that must write this many cases, each from a commit, and returns its CPU seconds.
func (r recorded) importInto(b *testing.B, program, out string, want int) float64 {
	b.Helper()
	cmd := exec.Command(program, "import", "--no-verify", "--json", "--out", out)
	cmd.Dir, cmd.Env = r.repo, append(testenv.Environ(b), "HOME="+r.home)
	printed, err := cmd.Output()
	var report struct{ Cases []map[string]any }
	if err == nil {
		err = json.Unmarshal(printed, &report)
	}
	if err != nil || len(report.Cases) != want || slices.ContainsFunc(report.Cases, func(c map[string]any) bool { return c["result_commit"] == "" }) {
		b.Fatalf("want %d cases from commits: %v\n%.2000s", want, err, printed)
	}
	return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
}
