//nolint:thelper // the functions given to each are subtests
package sandbox_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"replaybench/internal/sandbox"
	"replaybench/internal/sandbox/sandboxtest"
	"replaybench/internal/testkit/testenv"
)

func TestNewRefusesBadSettings(t *testing.T) {
	sandboxtest.Scrub(t)
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for want, config := range map[string]sandbox.Config{
		"is not auto, required, off": {Mode: "on"},
		"give --sandbox off":         {Mode: "bubblewrap"},
		"correct the path":           {Allow: []string{dir + "/absent"}},
		"trials must not see":        {Allow: []string{dir}, Deny: []string{dir}},
	} {
		if _, err := sandbox.New(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", config, err, want)
		}
	}
}

func TestAutoFallsBackWhenBubblewrapIsBlocked(t *testing.T) {
	each(t, []string{"landlock"}, func(t *testing.T, mode string) {
		sandboxtest.New(t, sandbox.Config{Mode: mode}, nil)
		dir := t.TempDir()
		must(t, os.WriteFile(dir+"/bwrap", []byte("#!/bin/sh\necho 'uid map: Permission denied' >&2; exit 1\n"), 0o755))
		t.Setenv("PATH", dir)
		if _, err := sandbox.New(t.Context(), sandbox.Config{Mode: "bubblewrap"}); err == nil || !strings.Contains(err.Error(), "uid map") {
			t.Errorf("forcing bubblewrap: %v", err)
		}
		s, err := sandbox.New(t.Context(), sandbox.Config{Mode: "required"})
		must(t, err)
		if s.Level() != mode {
			t.Errorf("level %s", s.Level())
		}
	})
}

func TestExitCodesAndErrors(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		box := newBox(t, mode, nil)
		for script, want := range map[string]int{"exit 0": 0, "exit 1": 1, "no-such-program": 127, "kill -9 $$": 137, "kill 0": 143} {
			if _, code := attempt(t, box, script); code != want {
				t.Errorf("%s: exit code %d, want %d", script, code, want)
			}
		}
		for _, c := range []struct {
			want    string
			command sandbox.Command
		}{
			{"empty", sandbox.Command{}},
			{"no-such-program", sandbox.Command{Args: []string{"no-such-program"}}},
			{"no-such-program", sandbox.Command{Args: []string{"no-such-program"}, Ports: []int{4000}}},
			{"NAME=value", sandbox.Command{Args: []string{"true"}, Env: []string{"A=\x00--bind"}}},
			{"must not see", sandbox.Command{Args: []string{"true"}, Read: []string{box.Work() + "x/.."}}},
		} {
			must(t, os.MkdirAll(box.Work()+"x", 0o755))
			if _, err := box.Run(t.Context(), c.command); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%+v: got %v, want %q", c.command, err, c.want)
			}
		}
	})
}

func TestStdinThatNeverEndsDoesNotHang(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		box := newBox(t, mode, nil)
		file, toFile, err := os.Pipe()
		must(t, err)
		defer file.Close()
		pipe, toPipe := io.Pipe()
		for stdin, feed := range map[io.Reader]io.WriteCloser{file: toFile, pipe: toPipe} {
			defer feed.Close()
			go func() { _, _ = io.WriteString(feed, "line\n") }()
			var out, errs strings.Builder
			_, err := box.Run(t.Context(), sandbox.Command{Args: sandbox.Shell("head -1; echo e >&2"), Stdin: stdin, Stdout: &out, Stderr: &errs})
			if err != nil || out.String() != "line\n" || errs.String() != "e\n" {
				t.Errorf("%T: %q, %q, %v", stdin, &out, &errs, err)
			}
		}
	})
}

func TestHomeAndTempLastAsLongAsTheBox(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode}, nil)
		must(t, s.Open(scope).Close())
		if _, err := os.Stat(scope.State); err == nil {
			t.Error("an unused box made its state folder")
		}
		setup := scope
		setup.Setup = true
		box := s.Open(setup)
		succeed(t, box, "mkdir ~/d; echo setup >~/d/small; head -c 2000000 /dev/zero >~/d/large")
		must(t, box.Close())

		for range 2 {
			box = s.Open(scope)
			succeed(t, box, `test ! -e $TMPDIR/t; test -s ~/d/large; echo trial >>~/d/small; mkdir -p $TMPDIR/t/u; chmod 0 $TMPDIR/t`)
			succeed(t, box, `test -d $TMPDIR/t`)
			if mode != "off" {
				refuse(t, box, "echo trial >>~/d/large")
			}
			home, err := box.Home()
			must(t, err)
			if got := testenv.Read(t, home, "d/small"); got != "setup\ntrial\n" {
				t.Errorf("home holds %q", got)
			}
			must(t, box.Close())
		}
		if left, _ := os.ReadDir(scope.State); len(left) != 1 {
			t.Errorf("left in the state folder: %v", left)
		}
	})
}

func TestOnlySetupCanPutAVenvOnPath(t *testing.T) {
	each(t, []string{"off"}, func(t *testing.T, mode string) {
		s, trial := sandboxtest.New(t, sandbox.Config{Mode: mode}, nil)
		setup := trial
		setup.Setup = true
		const makeVenv = "mkdir -p .venv/bin; touch .venv/pyvenv.cfg; ln -sf /bin/sh .venv/bin/own-tool"
		succeed(t, sandboxtest.Open(t, s, setup), "true")
		succeed(t, sandboxtest.Open(t, s, trial), makeVenv)
		refuse(t, sandboxtest.Open(t, s, trial), "own-tool -c :")
		succeed(t, sandboxtest.Open(t, s, setup), makeVenv)
		succeed(t, sandboxtest.Open(t, s, trial), "own-tool -c :")
	})
}

func TestSymlinkedWorkTree(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode}, map[string]string{"file": ""})
		link := t.TempDir() + "/a pool"
		must(t, os.Symlink(scope.Work+"/..", link))
		box := sandboxtest.Open(t, s, sandbox.Scope{Work: link + "/work", State: link + "/state"})
		succeed(t, box, `rm "`+link+`/work/file"; touch ~/f "$TMPDIR/f"`)
	})
}

func BenchmarkCommand(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			must(b, exec.Command("true").Run())
		}
	})
	for _, mode := range allModes {
		sandboxtest.Scrub(b)
		s, scope := sandboxtest.New(b, sandbox.Config{Mode: mode}, nil)
		run := func(box *sandbox.Box) {
			_, err := box.Run(b.Context(), sandbox.Command{Args: []string{"true"}})
			must(b, err)
		}
		b.Run(mode, func(b *testing.B) {
			box := sandboxtest.Open(b, s, scope)
			for run(box); b.Loop(); {
				run(box)
			}
		})
		b.Run(mode+" with a new box", func(b *testing.B) {
			for b.Loop() {
				box := s.Open(scope)
				run(box)
				must(b, box.Close())
			}
		})
	}
}
