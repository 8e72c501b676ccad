package testenv_test

import (
	"net"
	"os"
	"testing"

	"replaybench/internal/testkit/testenv"
)

func TestOnLoopback(t *testing.T) {
	for name, enter := range map[string]func(*testing.T) bool{"as is": testenv.OnLoopback, "as a user": testenv.OnLoopbackAsUser} {
		t.Run(name, func(t *testing.T) {
			if !enter(t) {
				return
			}
			if name == "as a user" && os.Getuid() == 0 {
				t.Error("the test runs as root")
			}
			interfaces, err := net.Interfaces()
			if err != nil {
				t.Fatal(err)
			}
			for _, i := range interfaces {
				if up := i.Flags&net.FlagUp != 0; up != (i.Name == "lo") {
					t.Errorf("%s: up is %t", i.Name, up)
				}
			}
		})
	}
}
