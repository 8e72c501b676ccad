//go:build !linux

package testenv

import "testing"

// OnLoopback skips the test: network namespaces are Linux's.
func OnLoopback(t *testing.T) bool {
	t.Helper()
	t.Skip("needs Linux, for a network namespace")
	return false
}

// OnLoopbackAsUser skips the test, as OnLoopback does.
func OnLoopbackAsUser(t *testing.T) bool {
	t.Helper()
	return OnLoopback(t)
}
