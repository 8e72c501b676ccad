package supervise

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// helperPath names this binary even after its file was replaced.
func helperPath() (string, error) { return "/proc/self/exe", nil }

// start calls fork with this process set to adopt the command's orphans.
// Landlock binds one thread, so a confined command is forked from a thread that
// ends at once, and the helper stays out of the command's reach.
func start(confined bool, fork func() (int, error)) (pid int, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 0, fmt.Errorf("become a subreaper: %w", err)
	}
	if !confined {
		return fork()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if err = confineThread(); err == nil {
			pid, err = fork()
		}
	}()
	<-done
	return pid, err
}

func confineThread() error {
	syscall.CloseOnExec(rulesetFD)
	var noCapabilities [2]unix.CapUserData
	return errors.Join(
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &noCapabilities[0]),
		landlock.LandlockRestrictSelf(rulesetFD, 0),
	)
}

// endOrphans kills adopted children, and so adopts theirs, until none is left
// that it may kill.
func endOrphans() {
	for {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid != 0 {
			continue
		}
		killed := false
		for _, child := range children() {
			_ = syscall.Kill(-child, syscall.SIGKILL)
			killed = syscall.Kill(child, syscall.SIGKILL) == nil || killed
		}
		if !killed {
			return
		}
		_, _ = syscall.Wait4(-1, nil, 0, nil)
	}
}

// children scans /proc, since not every kernel has a task's "children" file.
func children() []int {
	self := strconv.Itoa(os.Getpid())
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		afterName := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(afterName) > 1 && string(afterName[1]) == self {
			pids = append(pids, pid)
		}
	}
	return pids
}
