// Package secrets keeps the secret values of this process's environment out of
// what is stored and shown.
package secrets

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Mask stands in for a secret.
const Mask = "[redacted]"

// Shorter values are too likely to be ordinary words.
const (
	shortestNamed   = 8
	shortestGuessed = 12
)

var secretName = regexp.MustCompile(`(?i)(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|PAT)($|_)`)

// A Set is the secret values to remove. The zero Set removes nothing.
type Set struct{ values []string }

// FromEnvironment returns the values of the variables in named, and of those
// whose names suggest a secret.
func FromEnvironment(named ...string) Set {
	var s Set
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		value = strings.TrimSpace(value)
		isNamed := slices.Contains(named, name) || strings.HasSuffix(name, "_API_KEY")
		isPath := strings.HasPrefix(value, "/") && strings.HasSuffix(name, "_FILE")
		if isNamed && len(value) >= shortestNamed || secretName.MatchString(name) && !isPath && len(value) >= shortestGuessed {
			quoted, _ := json.Marshal(value)
			s.values = append(s.values, value, string(quoted[1:len(quoted)-1]))
		}
	}
	// Longest first, so that one secret inside another leaves no remainder.
	slices.SortFunc(s.values, func(a, b string) int { return len(b) - len(a) })
	return s
}

// Text returns text without the secrets, whether plain or quoted as in JSON.
func (s Set) Text(text string) string {
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, Mask)
	}
	return text
}

// Bytes is Text for bytes. It returns data itself if that holds no secret.
func (s Set) Bytes(data []byte) []byte {
	if !s.In(data) {
		return data
	}
	return []byte(s.Text(string(data)))
}

// In reports whether data holds a secret.
func (s Set) In(data []byte) bool {
	return slices.ContainsFunc(s.values, func(value string) bool { return bytes.Contains(data, []byte(value)) })
}

// Diff removes secrets from the lines that a patch adds, so that it still
// applies. Its other lines are the repository's own.
func (s Set) Diff(diff []byte) []byte {
	if !s.In(diff) {
		return diff
	}
	var clean []byte
	for line := range bytes.Lines(diff) {
		if line[0] == '+' && !bytes.HasPrefix(line, []byte("+++ b/")) {
			line = s.Bytes(line)
		}
		clean = append(clean, line...)
	}
	return clean
}
