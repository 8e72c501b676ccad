package report

import (
	"fmt"
	"strings"

	"replaybench/internal/text/words"
)

// longestLine bounds a name, a reason or a command on the page.
const longestLine = 500

// pageText makes text that is not ours fit for the page. It is safe for
// concurrent use.
type pageText struct {
	lines memo[string, string]
}

// line returns a short text on one line, with no secret.
func (p *pageText) line(text string) string {
	if text == "" {
		return ""
	}
	return p.lines.get(text, func() string { return words.Line(clean(text), longestLine) })
}

// quoted is line for a name within a sentence. The page sets what stands between
// two unit separators as code; clean leaves none in the text itself.
func (p *pageText) quoted(text string) string { return "\x1f" + p.line(text) + "\x1f" }

// opening returns about the first limit bytes of a text, with no secret, and
// says how much more there is.
func opening(text string, limit int) string {
	// Secrets are sought in whole lines, since half of one would go unnoticed.
	lines, unread := text, 0
	if len(text) > limit {
		if end := strings.IndexByte(text[limit:], '\n'); end >= 0 {
			lines, unread = text[:limit+end], len(text)-limit-end-1
		}
	}
	lines = clean(lines)
	shown := lines
	if len(lines) > limit {
		shown = strings.ToValidUTF8(lines[:limit], "")
		if end := strings.LastIndexByte(shown, '\n'); end > limit/2 {
			shown = shown[:end]
		}
	}
	if left := unread + len(lines) - len(shown); left > 0 {
		return fmt.Sprintf("%s\n[%d bytes left out]", shown, left)
	}
	return shown
}
