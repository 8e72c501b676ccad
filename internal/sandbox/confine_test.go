//nolint:thelper // the functions given to each are subtests
package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"replaybench/internal/sandbox"
	"replaybench/internal/sandbox/sandboxtest"
	"replaybench/internal/testkit/testenv"
)

func TestSecretsAndAnswersCannotBeRead(t *testing.T) {
	each(t, confining, func(t *testing.T, mode string) {
		home, allowed, elsewhere := os.Getenv("HOME"), t.TempDir(), t.TempDir()
		testenv.Write(t, home, map[string]string{
			".ssh/id": "secret", ".cargo/credentials.toml": "secret", ".cargo/bin/tool": "tool",
			".local/share/keyring": "secret", ".local/bin/tool": "tool",
			"project/.env": "secret", "project/bin/tool": "tool", "checkout/bin/tool": "secret",
		})
		testenv.Write(t, allowed, map[string]string{"open": "open", "fixtures/a/final.diff": "secret", "one.diff": "secret"})
		testenv.Write(t, elsewhere, map[string]string{"file": "secret"})
		must(t, os.Symlink(allowed, elsewhere+"/alias"))
		must(t, os.Symlink("fixtures", allowed+"/shortcut"))
		t.Setenv("PATH", os.Getenv("PATH")+strings.ReplaceAll(":~:~/.cargo/bin:~/.local/bin:~/project/bin:~/checkout/bin", "~", home))
		s, scope := sandboxtest.New(t, sandbox.Config{
			Mode: mode, Allow: []string{allowed},
			Deny: []string{elsewhere + "/alias/fixtures", allowed + "/one.diff", allowed + "/run", home + "/checkout"},
		}, nil)
		testenv.Write(t, allowed, map[string]string{"run/made-later": "secret"})
		testenv.Write(t, filepath.Dir(scope.Work), map[string]string{"other-trial/file": "secret"})
		otherHome, err := sandboxtest.Open(t, s, scope).Home()
		must(t, err)
		testenv.Write(t, otherHome, map[string]string{"file": "secret"})

		box := sandboxtest.Open(t, s, scope)
		succeed(t, box, fmt.Sprintf("cat %s/open %s/{.cargo,.local,project}/bin/tool", allowed, home))
		for _, path := range []string{
			home + "/.ssh/id", home + "/.cargo/credentials.toml", home + "/.local/share/keyring", home + "/project/.env",
			home + "/checkout/bin/tool", allowed + "/fixtures/a/final.diff", allowed + "/shortcut/a/final.diff", allowed + "/one.diff",
			allowed + "/run/made-later", elsewhere + "/file", "../other-trial/file", otherHome + "/file",
			fmt.Sprintf("/proc/%d/root%s/file", os.Getpid(), elsewhere),
		} {
			refuse(t, box, "grep secret "+path)
			refuse(t, box, "ln "+path+" linked && grep secret linked")
		}
		refuse(t, box, fmt.Sprintf("grep -q PATH= /proc/%d/environ", os.Getpid()))
	})
}

func TestWritesStayInside(t *testing.T) {
	each(t, confining, func(t *testing.T, mode string) {
		allowed, remote := t.TempDir(), t.TempDir()
		testenv.Write(t, allowed, map[string]string{"file": "kept"})
		testenv.Git(t, remote, "init", "-q", "--bare")
		s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode, Allow: []string{allowed, remote}}, nil)
		box := sandboxtest.Open(t, s, scope)
		succeed(t, box, `git init -q; mkdir a b; echo x >a/f; mv a/f b; git add .; git commit -qm x; git gc -q; touch ~/f "$TMPDIR/f"`)
		for _, script := range []string{
			"echo x >" + allowed + "/file", "rm " + allowed + "/file", "touch " + allowed + "/new", "touch " + os.Getenv("HOME") + "/new",
			"touch ../new", "touch " + scope.State + "/new", "git push " + remote + " HEAD:refs/heads/x",
		} {
			refuse(t, box, script)
		}
		if got := testenv.Read(t, allowed, "file") + testenv.Git(t, remote, "for-each-ref"); got != "kept" {
			t.Errorf("outside is now %q", got)
		}
	})
}

func TestSwappedMountPointIsNotFollowed(t *testing.T) {
	each(t, []string{"bubblewrap"}, func(t *testing.T, mode string) {
		extra, err := os.MkdirTemp("/tmp", "extra") //nolint:usetesting // must be directly in /tmp
		must(t, err)
		defer os.RemoveAll(extra)
		testenv.Write(t, extra, map[string]string{"dir/file": ""})
		target, box := t.TempDir(), newBox(t, mode, nil)
		succeed(t, box, "ln -s /oldroot"+target+" "+extra)
		code, err := box.Run(t.Context(), sandbox.Command{Args: []string{"cat", extra + "/dir/file"}, Read: []string{extra + "/dir"}})
		if made, _ := os.ReadDir(target); code != 0 || err != nil || len(made) > 0 {
			t.Errorf("exit code %d, error %v, made outside: %v", code, err, made)
		}
	})
}

func TestListenersAreOutOfReachOrNamedAsGaps(t *testing.T) {
	each(t, confining, func(t *testing.T, mode string) {
		s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode}, nil)
		box := sandboxtest.Open(t, s, scope)
		install(t, box, "dial")
		dir, err := os.MkdirTemp("", "") //nolint:usetesting // a socket's path must be short
		must(t, err)
		defer os.RemoveAll(dir)
		gaps := strings.Join(s.Gaps(), " ")
		for address, gap := range map[net.Addr]string{
			greeter(t, "tcp", "127.0.0.1:0"): "TCP", greeter(t, "unix", dir+"/s"): "Unix sockets", greeter(t, "unix", "@"+dir): "Unix sockets",
		} {
			out, _ := attempt(t, box, "./dial "+address.Network()+" "+address.String())
			if out == "hello" && !strings.Contains(gaps, gap) {
				t.Errorf("reached %s, and the gaps are %q", address, gaps)
			}
		}
		if mode == "bubblewrap" && gaps != "" {
			t.Errorf("gaps: %s", gaps)
		}
	})
}

func TestPortsAndNetworkOpenTheWay(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode}, nil)
		box := sandboxtest.Open(t, s, scope)
		install(t, box, "dial")
		a, b := greeter(t, "tcp", "127.0.0.1:0").(*net.TCPAddr), greeter(t, "tcp", "127.0.0.1:0").(*net.TCPAddr)
		script := fmt.Sprintf("./dial tcp %s; ./dial tcp %s", a, b)
		var out strings.Builder
		_, err := box.Run(t.Context(), sandbox.Command{Args: sandbox.Shell(script), Ports: []int{a.Port, b.Port}, Stdout: &out, Stderr: &out})
		must(t, err)
		scope.Network = true
		if got := out.String() + succeed(t, sandboxtest.Open(t, s, scope), script); got != strings.Repeat("hello", 4) {
			t.Errorf("got %q", got)
		}
	})
}

func TestEnvironmentIsAnAllowList(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		for _, name := range []string{"ANTHROPIC_API_KEY", "GITHUB_ENV", "SSH_AUTH_SOCK", "GOOGLE_API_KEY", "NPM_TOKEN"} {
			t.Setenv(name, "planted")
		}
		t.Setenv("LANG", "C")
		t.Setenv("HTTPS_PROXY", "http://user:log@in@127.0.0.1:1")
		t.Setenv("http_proxy", "user:login@127.0.0.1:1")
		s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode}, nil)
		scope.Env = []string{"SUITE=a=b"}
		network, setup := scope, scope
		network.Network, setup.Setup = true, true
		for want, scope := range map[string]sandbox.Scope{
			"C a=b": scope, "C a=b http://127.0.0.1:1 127.0.0.1:1": network,
			"C a=b http://user:log@in@127.0.0.1:1 user:login@127.0.0.1:1": setup,
		} {
			box := sandboxtest.Open(t, s, scope)
			refuse(t, box, "env | grep planted")
			if got := succeed(t, box, "echo -n $LANG $SUITE $HTTPS_PROXY $http_proxy"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}

func TestInheritedDescriptorsStayOutside(t *testing.T) {
	each(t, allModes, func(t *testing.T, mode string) {
		dir := t.TempDir()
		testenv.Write(t, dir, map[string]string{"file": "secret\n"})
		// Enough to pass the numbers that the sandbox's own descriptors take.
		var fd int
		for range 8 {
			var err error
			fd, err = syscall.Open(dir+"/file", syscall.O_RDONLY, 0)
			must(t, err)
			defer os.NewFile(uintptr(fd), "file").Close()
		}
		refuse(t, newBox(t, mode, nil), fmt.Sprintf("grep secret <&%d", fd))
	})
}
