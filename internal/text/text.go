// Package text measures and fingerprints text. Its subfolders word it, bound it
// and keep it inert.
package text

import (
	"crypto/sha256"
	"encoding/hex"
	"unicode/utf16"
)

// Hash returns a short fingerprint of text. Stored folders are named by it, so
// it never changes.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// Units returns the length of text in UTF-16 code units, the unit of drift.
func Units(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}
