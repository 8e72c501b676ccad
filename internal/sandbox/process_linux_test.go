//nolint:thelper // the functions given to each are subtests
package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"replaybench/internal/sandbox"
	"replaybench/internal/sandbox/reexec"
	"replaybench/internal/sandbox/sandboxtest"
)

// startDaemon leaves a detached process that holds a lock, and prints a line once it does.
const startDaemon = `( (setsid ./hold &) & ); until test -e held; do sleep 0.01; done; echo started; `

func init() {
	reexec.Serve("hold", func([]string) (int, error) {
		fd, err := syscall.Open("lock", syscall.O_CREAT|syscall.O_RDWR, 0o644)
		err = errors.Join(err, syscall.Flock(fd, syscall.LOCK_EX), os.WriteFile("held", nil, 0o644))
		time.Sleep(2 * time.Minute)
		return 0, err
	})
	// "harness MODE WORK STATE" stands for replaybench in the middle of a trial.
	reexec.Serve("harness", func(args []string) (int, error) {
		s, err := sandbox.New(context.Background(), sandbox.Config{Mode: args[0]})
		if err != nil {
			return 0, err
		}
		box := s.Open(sandbox.Scope{Work: args[1], State: args[2]})
		return box.Run(context.Background(), sandbox.Command{Args: sandbox.Shell(startDaemon + "sleep 120"), Stdout: os.Stdout})
	})
}

func daemonLives(t *testing.T, work string) bool {
	t.Helper()
	file, err := os.Open(filepath.Join(work, "lock"))
	must(t, err)
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil
}

type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestDaemonEndsWithItsCommand(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		box := newBox(t, mode, nil)
		install(t, box, "hold")
		for range 10 {
			succeed(t, box, startDaemon+"rm held")
			if daemonLives(t, box.Work()) {
				t.Fatal("the daemon outlived its command")
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, err := box.Run(ctx, sandbox.Command{Args: sandbox.Shell("trap '' TERM; " + startDaemon + "sleep 120"), Stdout: cancelOnWrite(cancel)})
		if lives := daemonLives(t, box.Work()); lives || !errors.Is(err, context.Canceled) {
			t.Errorf("after a cancel: daemon lives: %v, error: %v", lives, err)
		}
	})
}

func TestDaemonEndsWhenWeAreKilled(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode}, nil)
		install(t, s.Open(scope), "hold")
		program, err := reexec.Link(t.TempDir(), "harness")
		must(t, err)
		harness := exec.Command(program, mode, scope.Work, scope.State)
		out, err := harness.StdoutPipe()
		must(t, err)
		must(t, harness.Start())
		if !bufio.NewScanner(out).Scan() || !daemonLives(t, scope.Work) {
			t.Error("the daemon did not start")
		}
		must(t, harness.Process.Kill())
		_ = harness.Wait()
		for deadline := time.Now().Add(time.Minute); daemonLives(t, scope.Work); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the daemon outlived us")
			}
		}
	})
}

// TestAsOrdinaryUser runs this package's tests again without root's rights.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	const nobody = 65534
	sandboxtest.Scrub(t)
	dir, err := os.MkdirTemp("/tmp", "user") //nolint:usetesting // only root may enter a test's folder
	must(t, err)
	defer os.RemoveAll(dir)
	self, err := os.ReadFile("/proc/self/exe")
	must(t, errors.Join(err, os.WriteFile(dir+"/test", self, 0o755), os.Chown(dir, nobody, nobody)))
	// By descriptor the user can read root's Go build cache, and need not compile the standard library.
	cache, err := os.Open(os.Getenv("GOCACHE"))
	must(t, err)
	defer cache.Close()

	cmd := exec.Command(dir+"/test", "-test.v", "-test.skip=TestSetupDownloads")
	cmd.Dir, cmd.ExtraFiles = dir, []*os.File{cache}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GOCACHE=/proc/self/fd/3"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	must(t, err)
}
