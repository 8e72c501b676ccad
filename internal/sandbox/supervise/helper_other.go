//go:build !linux

package supervise

import "replaybench/internal/sandbox/reexec"

func helperPath() (string, error) { return reexec.Executable() }

func start(_ bool, fork func() (int, error)) (int, error) { return fork() }

// endOrphans can do nothing here: a process that left the command's group goes to init.
func endOrphans() {}
