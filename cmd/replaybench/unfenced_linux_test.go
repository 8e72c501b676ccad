package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"replaybench/fixtures"
	"replaybench/internal/testkit/scripted"
)

// withoutSandbox makes the programs that the test starts see a machine with
// neither bubblewrap nor Landlock.
func (p *project) withoutSandbox() {
	p.t.Helper()
	bin := p.t.TempDir()
	for _, name := range []string{"sh", "git", "grep"} {
		path, err := exec.LookPath(name)
		if err := errors.Join(err, os.Symlink(path, filepath.Join(bin, name))); err != nil {
			p.t.Fatal(err)
		}
	}
	p.env = append(p.env, "PATH="+bin)
	// The filter holds for this thread and its children, and the thread ends with the test.
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, Jf: 1, K: unix.SYS_LANDLOCK_CREATE_RULESET},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program))); err != nil || errno != 0 {
		p.t.Skipf("needs seccomp: %v, %v", err, errno)
	}
}

func TestWithNoSandboxNoModelGetsAShell(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.record("notes", []fixtures.Check{{Run: "grep -q notes notes.txt"}}, recordedTurn{prompt: "Write notes.", writes: map[string]string{"notes.txt": "some notes\n"}})
	server := p.serve(func(r scripted.Request) scripted.Reply { return scripted.Steps(r, writeNotes) })
	ran := filepath.Join(p.dir, "ran")
	program(t, filepath.Join(p.dir, "agent"), ": >"+ran)
	p.suite("candidates: {cli: {engine: codex, model: m, command: [../agent]}}")
	p.withoutSandbox()
	for _, model := range []string{"openai/m", "cli", "command/./agent"} {
		contains(t, p.exits(2, "run", "--model", model).stderr, "no sandbox works here", "install bubblewrap", "--sandbox off")
	}
	if _, err := os.Stat(ran); err == nil || len(server.Requests()) > 0 {
		t.Error("an agent ran, or a model was called")
	}
	equal(t, "the sandbox", p.run(0).Sandbox.Level, "none")
	p.run(1, "--model", "mutant")
	p.run(0, "--model", "openai/m", "--sandbox", "off")
	p.exits(2, "run", "--sandbox", "required")
}
