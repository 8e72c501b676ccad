package redact

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"replaybench/internal/disk"
	"replaybench/internal/git/patch"
)

// LearnDiff returns s together with the secrets in the content of a git patch.
func (s *Secrets) LearnDiff(diff []byte) *Secrets {
	var found []Finding
	for entry := range patch.Split(diff) {
		header, _, _ := bytes.Cut(entry, []byte("\n"))
		exempt := Exempt(string(header[bytes.LastIndex(header, []byte(" b/"))+1:]))
		found = append(found, slices.DeleteFunc(Find(contentOf(entry)), func(f Finding) bool { return exempt && f.Rule == genericRule })...)
	}
	return s.with(found)
}

// Diff masks the known secrets in a git patch, with tags. The result can be read
// and compared as before, though it no longer applies where the repository's own
// lines were masked. A binary file with a secret loses its content.
func (s *Secrets) Diff(diff []byte) []byte {
	if len(s.found) == 0 || len(diff) == 0 {
		return diff
	}
	masked := bytes.NewBuffer(make([]byte, 0, len(diff)))
	for entry := range patch.Split(diff) {
		if header, _, binary := bytes.Cut(entry, []byte(patch.BinaryMark)); binary {
			if content := contentOf(entry); s.tagged(content) != content {
				entry = slices.Concat(header, []byte("\nBinary files differ\n"))
			}
			masked.Write(entry)
			continue
		}
		inHunk := false
		for line := range bytes.Lines(entry) {
			if inHunk = inHunk || line[0] == '@'; inHunk {
				line = append(line[:1:1], s.tagged(string(line[1:]))...)
			}
			masked.Write(line)
		}
	}
	return masked.Bytes()
}

// contentOf returns the text that one file's patch shows, without the signs.
func contentOf(entry []byte) string {
	var content strings.Builder
	if bytes.Contains(entry, []byte(patch.BinaryMark)) {
		files, _ := patch.Entries(entry)
		for _, file := range files {
			for _, side := range []*gitdiff.BinaryFragment{file.BinaryFragment, file.ReverseBinaryFragment} {
				if side != nil {
					_, _ = io.Copy(&content, io.LimitReader(side.Data(), disk.LargestRecord))
				}
			}
		}
		return content.String()
	}
	content.Grow(len(entry))
	for line := range bytes.Lines(entry) {
		content.Write(line[1:])
	}
	return content.String()
}
