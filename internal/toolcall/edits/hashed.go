package edits

import (
	"hash/fnv"
	"slices"
	"strings"

	"replaybench/fixtures/session"
)

// hashedForms are the forms of a line that releases of wcode have hashed,
// newest first. A log does not say which one it used.
var hashedForms = []func(string) string{
	func(line string) string { return strings.TrimSuffix(line, "\r") },
	func(line string) string { return strings.Join(strings.FieldsFunc(line, isASCIISpace), "") },
	func(line string) string { return strings.Join(strings.Fields(line), " ") },
}

func isASCIISpace(r rune) bool { return strings.ContainsRune(" \t\n\f\r", r) }

// applyHashed finds every hunk in the same content, and keeps the file's last
// newline, or its lack of one.
func applyHashed(content string, hunks []session.Hunk) (string, error) {
	lines := bareLines(content)
	var firstErr error
	for _, form := range hashedForms {
		changed, err := spliceHashed(lines, hunks, form)
		if err == nil {
			if strings.HasSuffix(content, "\n") {
				changed = append(changed, "")
			}
			return strings.Join(changed, "\n"), nil
		}
		if firstErr == nil {
			firstErr = err
		}
	}
	return "", firstErr
}

func spliceHashed(lines []string, hunks []session.Hunk, form func(string) string) ([]string, error) {
	hashes := make([]string, len(lines))
	for i, line := range lines {
		hashes[i] = hashLine(form(line))
	}
	var splices []splice
	for _, h := range hunks {
		found := hashedRanges(lines, hashes, h)
		if len(found) == 0 || len(found) > 1 && !h.All {
			return nil, mismatch("%d ranges start at the anchor %q", len(found), h.From)
		}
		splices = append(splices, found...)
	}
	return spliced(lines, splices)
}

func hashedRanges(lines, hashes []string, h session.Hunk) []splice {
	var found []splice
	above := len(bareLines(h.Old))
	for start, hash := range hashes {
		if hash != h.From {
			continue
		}
		end := start + 1
		if h.To != "" {
			end += slices.Index(hashes[start:], h.To)
		}
		if end > start && strings.Contains(strings.Join(lines[max(0, start-above):end], "\n")+"\n", h.Old) {
			found = append(found, splice{start, end, bareLines(h.New)})
		}
	}
	return found
}

// hashLine is FNV-1a, then the MurmurHash3 finaliser, as five base-62 digits.
func hashLine(line string) string {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	hasher := fnv.New64a()
	hasher.Write([]byte(line))
	sum := hasher.Sum64()
	sum = (sum ^ sum>>33) * 0xff51afd7ed558ccd
	sum = (sum ^ sum>>33) * 0xc4ceb9fe1a85ec53
	sum ^= sum >> 33
	var hash [5]byte
	for i := len(hash) - 1; i >= 0; i-- {
		hash[i] = digits[sum%62]
		sum /= 62
	}
	return string(hash[:])
}
