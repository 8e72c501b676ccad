package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"replaybench/internal/testkit/testenv"
)

// build returns the program as a release builds it.
func build(b *testing.B) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), "replaybench")
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "replaybench/cmd/replaybench")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

// A sample is the measurements of one command, a round each.
type sample struct{ seconds, mebibytes []float64 }

// run adds a round. The command must exit 0, and its output is thrown away.
func (s *sample) run(b *testing.B, dir string, env []string, args ...string) {
	b.Helper()
	scratch := b.TempDir()
	log, err := os.Create(filepath.Join(scratch, "log"))
	if err != nil {
		b.Fatal(err)
	}
	defer log.Close()
	// A child of our own would inherit this process's peak memory.
	cmd := exec.Command(testenv.Program(b, "/usr/bin/time"), append([]string{"-f", "%M", "-o", filepath.Join(scratch, "peak")}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, slices.Concat(testenv.Environ(b), []string{"CI=true", "REPLAYBENCH_JUDGE=none", "TMPDIR=" + scratch}, env), log
	start := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%.2000s", args, err, testenv.Read(b, log.Name()))
	}
	s.seconds = append(s.seconds, time.Since(start).Seconds())
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(testenv.Read(b, scratch, "peak")), 64)
	if err != nil {
		b.Fatal(err)
	}
	s.mebibytes = append(s.mebibytes, kibibytes/1024)
}

// time returns the median of the rounds, and peak the most memory of any.
func (s *sample) time() float64 { return slices.Sorted(slices.Values(s.seconds))[len(s.seconds)/2] }

func (s *sample) peak() float64 { return slices.Max(s.mebibytes) }

func (s *sample) report(b *testing.B, name string) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(s.time(), name+"-s")
	b.ReportMetric(s.peak(), name+"-MiB")
}
