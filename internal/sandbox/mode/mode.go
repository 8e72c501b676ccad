// Package mode names the sandboxes that a flag or a suite can ask for.
package mode

import "fmt"

// The modes. The empty one is Auto, and the last two force a level.
const (
	Auto       = "auto"
	Required   = "required"
	Off        = "off"
	Bubblewrap = "bubblewrap"
	Landlock   = "landlock"
)

// Validate refuses any other word.
func Validate(mode string) error {
	switch mode {
	case "", Auto, Required, Off, Bubblewrap, Landlock:
		return nil
	}
	return fmt.Errorf("%q is not auto, required, off, bubblewrap or landlock", mode)
}
