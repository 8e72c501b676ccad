// Package patch writes and applies git patches in memory.
package patch

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Mode is the kind of a file, numbered as in git.
type Mode uint32

// The modes that git records.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000 // Data is the target
	Submodule  Mode = 0o160000 // Data is "Subproject commit ID\n"
)

// A File is what git knows of one path. A zero Mode means Regular.
type File struct {
	Mode Mode
	Data []byte
}

// A Change is one slash-separated path before and after. A nil side is absent.
type Change struct {
	Path     string
	Old, New *File
	// Packed has the change written as that of a binary file, whatever it holds.
	Packed bool
}

func (f *File) mode() Mode {
	if f.Mode == 0 {
		return Regular
	}
	return f.Mode
}

// Equal reports whether both are absent, or alike in mode and content.
func (f *File) Equal(other *File) bool {
	if f == nil || other == nil {
		return f == other
	}
	return f.mode() == other.mode() && bytes.Equal(f.Data, other.Data)
}

// Binary reports whether git would take the content for binary.
func (f *File) Binary() bool {
	return f != nil && bytes.IndexByte(f.Data[:min(len(f.Data), 8000)], 0) >= 0
}

func (f *File) content() []byte {
	if f == nil {
		return nil
	}
	return f.Data
}

// id returns the object id of the file in hex: all zeros if it is absent.
func (f *File) id() string {
	if f == nil {
		return strings.Repeat("0", 2*sha1.Size)
	}
	if commit := strings.Fields(string(f.Data[:min(len(f.Data), 64)])); f.Mode == Submodule && len(commit) == 3 && len(commit[2]) == 2*sha1.Size {
		return commit[2]
	}
	h := sha1.New()
	fmt.Fprintf(h, "blob %d\x00", len(f.Data))
	h.Write(f.Data)
	return fmt.Sprintf("%x", h.Sum(nil))
}

// ErrUnsafePath marks a path that leaves the tree or enters .git.
var ErrUnsafePath = errors.New("a path must stay inside the tree and out of .git")

// CheckPath returns an error that wraps ErrUnsafePath unless path is clean,
// relative and outside .git, under any name that a file system gives it.
func CheckPath(path string) error {
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." || name == ".." || strings.Contains(name, "\x00") || namesGitDir(name) {
			return fmt.Errorf("%q: %w", path, ErrUnsafePath)
		}
	}
	return nil
}

// namesGitDir knows the spellings that git refuses for the sake of NTFS and HFS+.
func namesGitDir(name string) bool {
	if first := name[0]; first != '.' && first|0x20 != 'g' && first < utf8.RuneSelf && !strings.Contains(name, `\`) {
		return false
	}
	name = strings.Map(func(r rune) rune {
		if r >= 0x200c && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x206a && r <= 0x206f || r == 0xfeff {
			return -1
		}
		return r
	}, name)
	for part := range strings.SplitSeq(name, `\`) {
		part, _, _ = strings.Cut(part, ":")
		if part = strings.TrimRight(part, ". "); strings.EqualFold(part, ".git") || strings.EqualFold(part, "git~1") {
			return true
		}
	}
	return false
}
