//go:build !linux

package sandbox

import "errors"

const (
	remedy               = "run replaybench on Linux"
	unconfinedProcessGap = "A command can inspect your other processes, and can outlive its trial by leaving its process group."
)

func newLevel(string) (level, error) { return nil, errors.New("needs Linux") }

func newUnconfined() level { return unconfined{} }
