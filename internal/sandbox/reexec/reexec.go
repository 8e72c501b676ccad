// Package reexec lets the running binary stand in for small helper programs,
// with no call from main, so that test binaries and other people's programs can.
package reexec

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// Executable returns the path of the running binary.
var Executable = sync.OnceValues(os.Executable)

// Serve runs main and exits if this process was started under name, and
// otherwise does nothing. Call it from init.
func Serve(name string, main func(args []string) (exitCode int, err error)) {
	if len(os.Args) == 0 || filepath.Base(os.Args[0]) != name {
		return
	}
	code, err := main(os.Args[1:])
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		code = 127
	}
	// Not os.Exit, whose hooks make a race or coverage build sleep or complain.
	syscall.Exit(code)
}

// Link puts the helper called name into dir and returns its path.
func Link(dir, name string) (string, error) {
	self, err := Executable()
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	if err := os.Symlink(self, path); err != nil && !os.IsExist(err) {
		return "", err
	}
	return path, nil
}
