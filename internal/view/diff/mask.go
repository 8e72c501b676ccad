package diff

import (
	"replaybench/internal/redact"
)

// Mask masks in all the sides each secret that any of them shows to be one.
func Mask(sides ...*Side) {
	secrets := redact.FromEnvironment()
	for _, s := range sides {
		secrets = secrets.LearnSession(s.log).LearnTurns(s.played).LearnTurns(s.recording)
	}
	for _, s := range sides {
		s.log, s.played, s.recording = secrets.Session(s.log), secrets.Turns(s.played), secrets.Turns(s.recording)
	}
}
