package check

import (
	"errors"
	"strings"

	"replaybench/internal/git/pathglob"
)

// Validate reports a check that could never run as meant.
func Validate(command string, restore []string) error {
	if strings.TrimSpace(command) == "" {
		return errors.New(`the check has no command; add one, as in "run: go test ./..."`)
	}
	for _, pattern := range restore {
		if err := pathglob.Validate(pattern); err != nil {
			return err
		}
	}
	return nil
}
