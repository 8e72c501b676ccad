package redact

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"replaybench/internal/git/patch"
)

// mostUnpacked bounds the content of a diff's binary files that is searched for
// secrets. More is a log or a build's output, and is dropped unread.
const mostUnpacked = 4 << 20

// LearnDiff returns s together with the secrets in the text files of a git patch.
func (s *Secrets) LearnDiff(diff []byte) *Secrets {
	var found []Finding
	for entry := range patch.Split(diff) {
		if bytes.Contains(entry, []byte(patch.BinaryMark)) {
			continue
		}
		var content strings.Builder
		for line := range bytes.Lines(entry) {
			content.Write(line[1:])
		}
		header, _, _ := bytes.Cut(entry, []byte("\n"))
		exempt := Exempt(string(header[bytes.LastIndex(header, []byte(" b/"))+1:]))
		found = append(found, slices.DeleteFunc(Find(content.String()), func(f Finding) bool { return exempt && f.Rule == genericRule })...)
	}
	return s.with(found)
}

// Diff masks the known secrets in a git patch, with tags. The result can be read
// and compared as before, though it no longer applies where the repository's own
// lines were masked. A binary file that may hold a secret loses its content.
func (s *Secrets) Diff(diff []byte) []byte {
	masked := make([]byte, 0, len(diff))
	room := int64(mostUnpacked)
	for entry := range patch.Split(diff) {
		if header, _, binary := bytes.Cut(entry, []byte(patch.BinaryMark)); binary {
			if !s.isClean(entry, &room) {
				entry = slices.Concat(header, []byte("\nBinary files differ\n"))
			}
			masked = append(masked, entry...)
			continue
		}
		inHunk := false
		for line := range bytes.Lines(entry) {
			if inHunk = inHunk || line[0] == '@'; inHunk {
				masked = append(append(masked, line[0]), s.tagged(string(line[1:]))...)
			} else {
				masked = append(masked, line...)
			}
		}
	}
	return masked
}

// isClean reports whether a binary file's entry fits in room and holds no secret.
func (s *Secrets) isClean(entry []byte, room *int64) bool {
	files, err := patch.Entries(entry)
	if err != nil {
		return false
	}
	for _, side := range []*gitdiff.BinaryFragment{files[0].BinaryFragment, files[0].ReverseBinaryFragment} {
		if side == nil {
			continue
		}
		if side.Size > *room {
			return false
		}
		*room -= side.Size
		if content, err := io.ReadAll(io.LimitReader(side.Data(), side.Size)); err != nil || s.Text(string(content)) != string(content) {
			return false
		}
	}
	return true
}
