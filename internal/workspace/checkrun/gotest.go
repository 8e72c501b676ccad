package checkrun

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"gotest.tools/gotestsum/testjson"
)

// mostCrashes bounds how often one package is run again.
const mostCrashes = 20

// goWrapperMain adds -json to "go test" alone. In GOFLAGS it would also change
// what go list prints, and make go vet exit 0 on findings.
func goWrapperMain(args []string) (int, error) {
	program, err := unwrap("go")
	if err != nil {
		return 0, err
	}
	at := testFlagsIndex(args)
	if at < 0 {
		return become(program, args)
	}
	pipe, err := takePipe()
	if err != nil {
		return 0, err
	}
	// Carry on when the output goes to head. Ignoring would pass on to the tests.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	events := newGoEvents(json.NewEncoder(pipe), hasFlag(args, "json"), hasFlag(args, "v", "bench"))
	goTest := func(rest []string) (int, error) {
		return runGoTest(exec.Command(program, slices.Concat(args[:at], []string{"-json"}, rest)...), events)
	}
	code, err := goTest(args[at:])
	// A crash ends a package's tests. Those after it run now, so that they still count.
	events.again = true
	for _, name := range slices.Sorted(maps.Keys(events.packages)) {
		p := events.packages[name]
		for n := 0; p.crashed && n < mostCrashes && err == nil; n++ {
			_, err = goTest(argsForRest(args[at:], name, p.done()))
		}
		if p.crashed && err == nil {
			err = events.findings.Encode(finding{Broken: name + " crashes before all its tests have run"})
		}
	}
	return code, err
}

func runGoTest(cmd *exec.Cmd, handler *goEvents) (int, error) {
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr
	events, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	_, err = testjson.ScanTestOutput(testjson.ScanConfig{Stdout: events, IgnoreNonJSONOutputLines: true, Handler: handler})
	_, _ = io.Copy(os.Stdout, events)
	if ended := cmd.Wait(); ended != nil {
		return exitCode(ended)
	}
	return 0, err
}

// goSwitches are the flags of go test that take no value.
var goSwitches = strings.Fields("a artifacts asan benchmem buildvcs cover failfast fullpath json linkshared modcacherw msan race short trimpath v work x")

// argsForRest changes the arguments of go test to run one package, less the tests that skip matches.
func argsForRest(args []string, pkg, skip string) []string {
	var packages, flags []string
	if pkg != "command-line-arguments" {
		packages = []string{pkg}
	}
	for len(args) > 0 && args[0] != "-args" && args[0] != "--args" {
		name, value, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		isFlag, n := strings.HasPrefix(args[0], "-"), 1
		if isFlag && !joined && !slices.Contains(goSwitches, name) && len(args) > 1 && !strings.HasPrefix(args[1], "-") {
			value, n = args[1], 2
		}
		switch {
		case !isFlag && strings.HasSuffix(args[0], ".go"):
			packages = append(packages, args[0])
		case !isFlag, strings.HasSuffix(name, "profile"): // The first run's profiles stay.
		case name == "skip" && value != "":
			skip += "|" + value
		default:
			flags = append(flags, args[:n]...)
		}
		args = args[n:]
	}
	return slices.Concat(packages, flags, []string{"-skip=" + skip}, args)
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
