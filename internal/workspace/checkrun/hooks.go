package checkrun

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"replaybench/internal/sandbox/reexec"
)

// hookFiles are loaded into test runners, to report their results.
//
//go:embed hooks/*.cjs hooks/*.py hooks/*.sh hooks/*.gradle
var hookFiles embed.FS

// pipeVariable names the results pipe. A runner that reports removes it, so
// that the runners which its tests start are not taken for the check's.
const pipeVariable = "REPLAYBENCH_RESULTS"

const (
	resultsPipe = "results.jsonl"
	pytestPipe  = "pytest.xml"
)

// Each of these programs has a wrapper first on PATH, in a folder of its own name.
var (
	rehooked = []string{"node", "python", "python3", "uv"}
	wrapped  = []string{"go", "bun", "cargo"}
)

func wrapperName(program string) string { return "replaybench-" + program }

func init() {
	reexec.Serve(wrapperName("go"), goWrapperMain)
	reexec.Serve(wrapperName("bun"), bunWrapperMain)
	reexec.Serve(wrapperName("cargo"), cargoWrapperMain)
}

// installHooks fills dir, a new folder in the box's home.
func installHooks(home, dir string) error {
	files, err := fs.Sub(hookFiles, "hooks")
	if err != nil {
		return err
	}
	// A fork while a script is open for writing would make it "text file busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	err = errors.Join(os.CopyFS(dir, files), os.Chmod(filepath.Join(dir, "rehook.sh"), 0o700))
	for _, program := range rehooked {
		folder := filepath.Join(dir, program)
		err = errors.Join(err, os.Mkdir(folder, 0o700), os.Symlink("../rehook.sh", filepath.Join(folder, program)))
	}
	for _, program := range wrapped {
		err = errors.Join(err, installWrapper(filepath.Join(dir, program), program))
	}
	return errors.Join(err, installGradleScript(home))
}

func installWrapper(folder, program string) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	wrapper, err := reexec.Link(folder, wrapperName(program))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, program), []byte("#!/bin/sh\nexec "+quote(wrapper)+" \"$@\"\n"), 0o700)
}

func installGradleScript(home string) error {
	script, err := hookFiles.ReadFile("hooks/init.gradle")
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(home)
	if err != nil {
		return err
	}
	defer root.Close()
	// If setup left a link here that leads out of the home, Gradle goes without the script.
	if root.MkdirAll(".gradle/init.d", 0o755) == nil {
		return root.WriteFile(".gradle/init.d/replaybench.gradle", script, 0o644)
	}
	return nil
}

// prelude sets the shell up so that failures show. It is one line, so that the
// command's own line numbers stay right.
func prelude(dir string, spec Spec) string {
	pipe := quote(filepath.Join(dir, resultsPipe))
	commands := []string{
		`command set -o pipefail 2>/dev/null`,
		`printf '{"Temp":"%s"}\n' "$TMPDIR" >` + pipe,
		`export ` + pipeVariable + `=` + pipe,
		`export GOFLAGS="${GOFLAGS:+$GOFLAGS }-count=1"`,
		`export NODE_OPTIONS=` + quote(`--require "`+filepath.Join(dir, "preload.cjs")+`"`) + `"${NODE_OPTIONS:+ $NODE_OPTIONS}"`,
		`export PYTHONPATH=` + quote(dir) + `"${PYTHONPATH:+:$PYTHONPATH}"`,
		// Otherwise one excused test keeps the later modules from being tested.
		`export MAVEN_OPTS="$MAVEN_OPTS -Dmaven.test.failure.ignore=true"`,
	}
	for _, program := range slices.Concat(rehooked, wrapped) {
		// A wrapper must not make a script believe that its program is installed.
		commands = append(commands, fmt.Sprintf(`command -v %s >/dev/null && PATH=%s:$PATH`, program, quote(filepath.Join(dir, program))))
	}
	if spec.JUnit == "" && !strings.Contains(spec.Command, "no:junitxml") {
		option := quote("--junitxml=" + filepath.Join(dir, pytestPipe))
		commands = append(commands, `export PYTEST_ADDOPTS="$PYTEST_ADDOPTS "`+quote(option))
	}
	return strings.Join(commands, "; ") + "; :; "
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

// unwrap takes the running wrapper off PATH, and returns the program that it stands in for.
func unwrap(program string) (string, error) {
	dir := filepath.Dir(os.Args[0])
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool { return entry == dir })
	if err := os.Setenv("PATH", strings.Join(path, ":")); err != nil {
		return "", err
	}
	return exec.LookPath(program)
}

// become replaces the running wrapper with a program.
func become(program string, args []string) (int, error) {
	return 0, syscall.Exec(program, append([]string{program}, args...), os.Environ())
}

// takePipe opens the results pipe for a wrapper, and hides it from the tests.
func takePipe() (*os.File, error) {
	if err := os.Unsetenv(pipeVariable); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(filepath.Dir(os.Args[0]), "..", resultsPipe), os.O_WRONLY, 0)
}

// exitCode turns the end of a wrapped program into the wrapper's own.
func exitCode(err error) (int, error) {
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}
