// Package inert keeps text from a model or a user as mere text, wherever it is
// shown.
package inert

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Plain drops terminal escapes and replaces every character that is not shown
// as itself, tabs and newlines aside. The result is valid in XML.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case r == '\r':
			return -1
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\u2028', r == '\u2029', r == 0xFFFE, r == 0xFFFF:
			return unicode.ReplacementChar
		default:
			return r
		}
	}, ansi.Strip(strings.ToValidUTF8(text, "\uFFFD")))
}

// GitHub's runner obeys "::" at the start of a line and "##[" anywhere in one.
var workflowCommand = regexp.MustCompile(`(?m)^([\s\p{Z}]*:):|(##)\[`)

// Log returns text that neither a terminal nor a CI runner acts on.
func Log(text string) string {
	return workflowCommand.ReplaceAllStringFunc(Plain(text), func(command string) string {
		return command[:len(command)-1] + " " + command[len(command)-1:]
	})
}

// Line is Log for text that must stay on one line.
func Line(text string) string { return Log(strings.Join(strings.Fields(Plain(text)), " ")) }

var backticks = regexp.MustCompile("`+")

// Code returns text as a Markdown code span, in which nothing is a mention, a
// link, an image or HTML.
func Code(text string) string {
	if text = Line(text); text == "" {
		return ""
	}
	longest := 0
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	if longest == 0 {
		return "`" + text + "`"
	}
	fence := strings.Repeat("`", longest+1)
	return fence + " " + text + " " + fence
}

// Cell is Code for a table. Renderers disagree on how a bar is escaped after a
// backslash, so it becomes a character that only looks like one.
func Cell(text string) string { return Code(strings.ReplaceAll(text, "|", "∣")) }
