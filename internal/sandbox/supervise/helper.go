package supervise

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"replaybench/internal/sandbox/reexec"
)

func init() { reexec.Serve(helperName, helperMain) }

func helperMain([]string) (int, error) {
	syscall.CloseOnExec(lifelineFD)
	syscall.CloseOnExec(reportFD)
	lifeline := os.NewFile(lifelineFD, "lifeline")
	var req request
	if err := gob.NewDecoder(lifeline).Decode(&req); err != nil {
		return 0, err
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		stop <- syscall.SIGTERM
	}()

	code, err := supervise(req, stop)
	result := report{ExitCode: code}
	if err != nil {
		result.Err = err.Error()
	}
	return 0, gob.NewEncoder(os.NewFile(reportFD, "report")).Encode(result)
}

func supervise(req request, stop <-chan os.Signal) (int, error) {
	path, err := locate(req)
	if err != nil {
		return 0, err
	}
	pid, err := start(req.Confined, func() (int, error) {
		return syscall.ForkExec(path, req.Args, &syscall.ProcAttr{
			Env: req.Env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setsid: true},
		})
	})
	if err != nil {
		return 0, err
	}
	go func() {
		<-stop
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}()
	status, err := reapUntil(pid)
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	endOrphans()
	if status.Signaled() {
		return 128 + int(status.Signal()), err
	}
	return status.ExitStatus(), err
}

// locate enters the command's folder and finds its program on its own PATH.
func locate(req request) (string, error) {
	if err := os.Chdir(req.Dir); err != nil {
		return "", err
	}
	for _, entry := range req.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			_ = os.Setenv("PATH", value)
		}
	}
	path, err := exec.LookPath(req.Args[0])
	if errors.Is(err, exec.ErrDot) {
		return path, nil
	}
	return path, err
}

// reapUntil collects every child that ends, adopted ones too, until pid has.
func reapUntil(pid int) (syscall.WaitStatus, error) {
	for {
		var status syscall.WaitStatus
		ended, err := syscall.Wait4(-1, &status, 0, nil)
		if ended == pid || err != nil && !errors.Is(err, syscall.EINTR) {
			return status, err
		}
	}
}
