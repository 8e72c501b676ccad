package checkrun

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gotest.tools/gotestsum/testjson"

	"replaybench/internal/check"
	"replaybench/internal/sandbox/reexec"
	"replaybench/internal/text/clip"
)

// A wrapper first on PATH adds -json to "go test" alone. In GOFLAGS it would
// also change what go list prints, and make go vet exit 0 on findings.
const (
	goWrapper = "replaybench-go"
	goPipe    = "go.jsonl"
)

func init() { reexec.Serve(goWrapper, goWrapperMain) }

// goFinding is one line from the wrapper.
type goFinding struct {
	Key    string       `json:",omitzero"`
	Status check.Status `json:",omitzero"`
	Broken string       `json:",omitzero"`
}

func installGoWrapper(dir string) error {
	wrapper, err := reexec.Link(dir, goWrapper)
	if err != nil {
		return err
	}
	// A fork while the script is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(filepath.Join(dir, "go"), []byte("#!/bin/sh\nexec "+quote(wrapper)+" \"$@\"\n"), 0o700)
}

func (f *findings) readGoTests(pipe io.Reader) {
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		var finding goFinding
		if json.Unmarshal(lines.Bytes(), &finding) != nil {
			continue
		}
		f.add(finding.Key, finding.Status)
		if finding.Broken != "" {
			f.breaks(finding.Broken)
		}
	}
}

func goWrapperMain(args []string) (int, error) {
	dir := filepath.Dir(os.Args[0])
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool { return entry == dir })
	if err := os.Setenv("PATH", strings.Join(path, ":")); err != nil {
		return 0, err
	}
	program, err := exec.LookPath("go")
	if err != nil {
		return 0, err
	}
	at := testFlagsIndex(args)
	if at < 0 {
		return 0, syscall.Exec(program, append([]string{"go"}, args...), os.Environ())
	}
	pipe, err := os.OpenFile(filepath.Join(dir, goPipe), os.O_WRONLY, 0)
	if err != nil {
		return 0, err
	}
	// Carry on when the output goes to head. Ignoring would pass on to the tests.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	cmd := exec.Command(program, slices.Concat(args[:at], []string{"-json"}, args[at:])...)
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr
	events, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	_, err = testjson.ScanTestOutput(testjson.ScanConfig{Stdout: events, IgnoreNonJSONOutputLines: true, Handler: &goEvents{
		findings: json.NewEncoder(pipe), raw: hasFlag(args, "json"), verbose: hasFlag(args, "v", "bench"),
		held: map[string]*clip.Buffer{}, failing: map[string]bool{},
	}})
	_, _ = io.Copy(os.Stdout, events)
	var exit *exec.ExitError
	if errors.As(cmd.Wait(), &exit) {
		return max(exit.ExitCode(), 1), nil
	}
	return 0, err
}

// testFlagsIndex returns where a flag can go if args run tests, else -1. A -C
// must stay the first flag, before or after the word test.
func testFlagsIndex(args []string) int {
	afterChdir := func(i int) int {
		switch {
		case i < len(args) && args[i] == "-C":
			return min(i+2, len(args))
		case i < len(args) && strings.HasPrefix(args[i], "-C="):
			return i + 1
		}
		return i
	}
	i := afterChdir(0)
	if i == len(args) || args[i] != "test" || hasFlag(args, "c", "n", "list", "h", "help") {
		return -1
	}
	return afterChdir(i + 1)
}

func hasFlag(args []string, names ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		return strings.HasPrefix(arg, "-") && slices.Contains(names, name) && value != "false"
	})
}
