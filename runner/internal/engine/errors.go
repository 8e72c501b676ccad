package engine

import (
	"errors"
	"fmt"
)

// A Failure is the model's doing, and fails the trial: a limit, a full
// context, a refusal, a cut-off reply.
type Failure struct{ Reason string }

func (f *Failure) Error() string { return f.Reason }

// Failf returns a *Failure. Its reason reads well after "turn 2: ".
func Failf(format string, args ...any) error {
	return &Failure{fmt.Sprintf(format, args...)}
}

// A Fatal error would meet every further trial too, as an empty account or a
// bad key does. It stops the run, which can be resumed.
type Fatal struct{ Err error }

func (f *Fatal) Error() string { return f.Err.Error() }

func (f *Fatal) Unwrap() error { return f.Err }

// IsFatal reports whether err holds a *Fatal.
func IsFatal(err error) bool {
	_, ok := errors.AsType[*Fatal](err)
	return ok
}

// ErrLostConversation marks an error which says that the conversation cannot be
// resumed, where its wording alone would not show that.
var ErrLostConversation = errors.New("the conversation cannot be resumed")

// LongestReply bounds the bytes of one streamed reply. The longest that a hosted
// model can write takes about two thirds of it.
const LongestReply = 64 << 20

// The ways in which a reply fails its turn, whichever engine saw it.
var (
	ErrCutOff      = Failf("a reply was cut off at its token limit")
	ErrFullContext = Failf("filled its context window")
	ErrEndless     = Failf("a reply did not end, and was cut off at %d MiB", LongestReply>>20)
	ErrRefused     = Failf("refused")
)
