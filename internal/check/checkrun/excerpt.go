package checkrun

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	headBytes = 16 << 10
	tailBytes = 48 << 10
)

// excerpt keeps the head and the tail of what is written to it.
type excerpt struct {
	head, tail []byte
	total      int
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.total += len(p)
	n := min(len(p), headBytes-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	if len(e.tail) > 2*tailBytes {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-tailBytes:]...)
	}
	return len(p), nil
}

// String returns valid UTF-8 with no terminal escapes.
func (e *excerpt) String() string {
	tail := e.tail[max(0, len(e.tail)-tailBytes):]
	gap := ""
	if left := e.total - len(e.head) - len(tail); left > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", left)
	}
	return ansi.Strip(strings.ToValidUTF8(string(e.head)+gap+string(tail), "\uFFFD"))
}
