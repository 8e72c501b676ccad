// Package ports makes host loopback ports reachable inside a network namespace.
// A helper inside listens, hands its listeners out and becomes the command.
package ports

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"replaybench/internal/sandbox/reexec"
)

const helperName = "replaybench-ports"

// helperFD is the descriptor at which the helper must inherit Bridge.Inside.
const helperFD = 3

func init() { reexec.Serve(helperName, helperMain) }

// Bridge forwards connections for one command.
type Bridge struct {
	Args   []string // the command, wrapped in the helper
	Inside *os.File // must be the command's first extra file

	cancel  context.CancelFunc
	active  sync.WaitGroup
	started bool
}

// Open prepares to run args with ports forwarded. The command must be able to read dir.
func Open(dir string, ports []int, args []string) (*Bridge, error) {
	helper, err := reexec.Link(dir, helperName)
	if err != nil {
		return nil, err
	}
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	bridge := &Bridge{
		Args:   append([]string{helper, strings.Trim(fmt.Sprint(ports), "[]")}, args...),
		Inside: os.NewFile(uintptr(pair[1]), "ports"),
		cancel: cancel,
	}
	bridge.active.Go(func() {
		defer syscall.Close(pair[0])
		for _, port := range ports {
			listener, err := receive(pair[0])
			if err != nil {
				return
			}
			bridge.active.Go(func() { bridge.forward(ctx, listener, port) })
		}
		bridge.started = true
	})
	return bridge, nil
}

// Close ends every connection and reports whether the helper got as far as
// starting the command. Call it once the command has ended.
func (b *Bridge) Close() (started bool) {
	_ = b.Inside.Close()
	b.cancel()
	b.active.Wait()
	return b.started
}

func receive(socket int) (net.Listener, error) {
	control := make([]byte, syscall.CmsgSpace(4))
	_, n, _, _, err := syscall.Recvmsg(socket, make([]byte, 1), control, syscall.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) == 0 {
		return nil, errors.Join(io.ErrUnexpectedEOF, err)
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil || len(fds) == 0 {
		return nil, errors.Join(io.ErrUnexpectedEOF, err)
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	return net.FileListener(file)
}

func (b *Bridge) forward(ctx context.Context, listener net.Listener, port int) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		inside, err := listener.Accept()
		if err != nil {
			return
		}
		b.active.Go(func() {
			defer inside.Close()
			outside, err := new(net.Dialer).DialContext(ctx, "tcp", address(strconv.Itoa(port)))
			if err != nil {
				return
			}
			defer outside.Close()
			defer context.AfterFunc(ctx, func() { _, _ = inside.Close(), outside.Close() })()
			var upload sync.WaitGroup
			upload.Go(func() { pour(outside, inside) })
			pour(inside, outside)
			upload.Wait()
		})
	}
}

func pour(to, from net.Conn) {
	_, _ = io.Copy(to, from)
	if tcp, ok := to.(*net.TCPConn); ok {
		_ = tcp.CloseWrite()
	}
}

func address(port string) string { return "127.0.0.1:" + port }

func helperMain(args []string) (int, error) {
	syscall.CloseOnExec(helperFD)
	path, err := exec.LookPath(args[1])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return 0, err
	}
	for port := range strings.FieldsSeq(args[0]) {
		listener, err := net.Listen("tcp4", address(port))
		if err != nil {
			return 0, err
		}
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return 0, err
		}
		if err := syscall.Sendmsg(helperFD, []byte{0}, syscall.UnixRights(int(file.Fd())), nil, 0); err != nil {
			return 0, err
		}
	}
	return 0, syscall.Exec(path, args[1:], os.Environ())
}
