package sandbox_test

import (
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"

	"replaybench/internal/sandbox"
	"replaybench/internal/sandbox/reexec"
	"replaybench/internal/sandbox/sandboxtest"
)

// "dial NETWORK ADDRESS" prints what the server says.
func init() {
	reexec.Serve("dial", func(args []string) (int, error) {
		conn, err := net.Dial(args[0], args[1])
		if err == nil {
			_, err = io.Copy(os.Stdout, conn)
		}
		return 0, err
	})
}

var (
	confining = []string{"bubblewrap", "landlock"}
	allModes  = []string{"bubblewrap", "landlock", "off"}
)

// each runs test for each mode, in a scrubbed environment.
func each(t *testing.T, modes []string, test func(t *testing.T, mode string)) {
	t.Helper()
	for _, mode := range modes {
		if runtime.GOOS == "linux" || mode == "off" {
			t.Run(mode, func(t *testing.T) {
				sandboxtest.Scrub(t)
				test(t, mode)
			})
		}
	}
}

func newBox(tb testing.TB, mode string, files map[string]string) *sandbox.Box {
	tb.Helper()
	s, scope := sandboxtest.New(tb, sandbox.Config{Mode: mode}, files)
	return sandboxtest.Open(tb, s, scope)
}

// attempt runs a script and returns its output and exit code.
func attempt(t *testing.T, box *sandbox.Box, script string) (string, int) {
	t.Helper()
	var out strings.Builder
	code, err := box.Run(t.Context(), sandbox.Command{Args: sandbox.Shell(script), Stdout: &out, Stderr: &out})
	must(t, err)
	return out.String(), code
}

func succeed(t *testing.T, box *sandbox.Box, script string) string {
	t.Helper()
	out, code := attempt(t, box, "set -e; "+script)
	if code != 0 {
		t.Fatalf("%s: exit code %d\n%s", script, code, out)
	}
	return out
}

func refuse(t *testing.T, box *sandbox.Box, script string) {
	t.Helper()
	if out, code := attempt(t, box, script); code == 0 {
		t.Errorf("%s: succeeded\n%s", script, out)
	}
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func install(t *testing.T, box *sandbox.Box, helper string) {
	t.Helper()
	_, err := reexec.Link(box.Work(), helper)
	must(t, err)
}

// greeter listens, and says hello to every caller.
func greeter(t *testing.T, network, address string) net.Addr {
	t.Helper()
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = io.WriteString(conn, "hello")
			_ = conn.Close()
		}
	}()
	return listener.Addr()
}
