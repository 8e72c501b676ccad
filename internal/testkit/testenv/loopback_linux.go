package testenv

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// stageVariable tells the test binary how far into its namespace it is.
const (
	stageVariable    = "REPLAYBENCH_TEST_LOOPBACK"
	entering, inside = "entering", "inside"
	inheritedCache   = "/proc/self/fd/3"
)

// OnLoopback runs the test again in a network namespace that has only loopback,
// which its servers and processes then share. It returns true in there, and
// false outside once that run has ended:
//
//	if !testenv.OnLoopback(t) {
//		return
//	}
func OnLoopback(t *testing.T) bool {
	t.Helper()
	if os.Getenv(stageVariable) == inside {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	rerun(t, exec.CommandContext(t.Context(), self))
	return false
}

// OnLoopbackAsUser is OnLoopback without root's rights. It skips unless the
// tests run as root, since OnLoopback then does the same.
func OnLoopbackAsUser(t *testing.T) bool {
	t.Helper()
	if os.Getenv(stageVariable) == inside {
		return true
	}
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as an ordinary user")
	}
	const nobody = 65534
	home, err := os.MkdirTemp("/tmp", "user") //nolint:usetesting // only root may enter a test's folder
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(home)
	self, err := os.ReadFile("/proc/self/exe")
	if err := errors.Join(err, os.WriteFile(filepath.Join(home, "test"), self, 0o755), os.Chown(home, nobody, nobody)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(home, "test"))
	cmd.Dir, cmd.Env = home, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
	for _, entry := range os.Environ() {
		if strings.HasPrefix(entry, "REPLAYBENCH_TEST_") {
			cmd.Env = append(cmd.Env, entry)
		}
	}
	// By descriptor the user can read root's Go build cache, and need not compile the standard library.
	for _, entry := range goVars() {
		if dir, ok := strings.CutPrefix(entry, "GOCACHE="); ok {
			cache, err := os.Open(dir)
			if err != nil {
				t.Fatal(err)
			}
			defer cache.Close()
			cmd.Env, cmd.ExtraFiles = append(cmd.Env, "GOCACHE="+inheritedCache), []*os.File{cache}
		}
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}, AmbientCaps: []uintptr{unix.CAP_NET_ADMIN}}
	rerun(t, cmd)
	return false
}

// rerun runs t alone in cmd, which is this test binary, and gives t its result.
func rerun(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	levels := strings.Split(t.Name(), "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	if asked := strings.Split(flag.Lookup("test.run").Value.String(), "/"); len(asked) > len(levels) {
		levels = append(levels, asked[len(levels):]...)
	}
	cmd.Args = append(cmd.Args, "-test.v", "-test.run="+strings.Join(levels, "/"))
	cmd.Env = append(cmd.Environ(), stageVariable+"="+entering)
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	attr := cmd.SysProcAttr
	attr.Cloneflags = syscall.CLONE_NEWNET
	if uid, gid := os.Getuid(), os.Getgid(); uid != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	out, err := cmd.CombinedOutput()
	switch {
	case cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == noNamespace:
		Missing(t, fmt.Sprintf("a network namespace (%v) %s", err, out))
	case err != nil:
		t.Errorf("in its namespace: %v\n%s", err, out)
	case bytes.Contains(out, []byte("--- SKIP: "+t.Name()+" ")):
		t.Skipf("%s", out)
	case !bytes.Contains(out, []byte("--- PASS: "+t.Name()+" ")):
		t.Errorf("the test did not run in its namespace:\n%s", out)
	default:
		t.Logf("%s", out)
	}
}

// noNamespace is the exit code of a test binary that could not set its namespace up.
const noNamespace = 77

// The binary brings loopback up and starts afresh without the capability that
// this took, since bubblewrap refuses a user who holds one.
func init() {
	if os.Getenv(stageVariable) != entering {
		return
	}
	runtime.LockOSThread()
	err := errors.Join(raiseLoopback(), os.Setenv(stageVariable, inside), unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
	if err == nil && os.Getenv("GOCACHE") == inheritedCache {
		err = os.Setenv("GOCACHE", fmt.Sprintf("/proc/%d/fd/3", os.Getpid()))
	}
	if err == nil {
		err = syscall.Exec("/proc/self/exe", os.Args, os.Environ())
	}
	fmt.Fprintln(os.Stderr, err)
	os.Exit(noNamespace)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
