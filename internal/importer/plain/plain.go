// Package plain reduces source text to what no formatter changes, so that the
// lines in a log can be found again in a commit.
package plain

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Text drops what formatters add, remove or swap: white space, quotes and their
// escapes, commas, semicolons and round brackets.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		switch r {
		case '\'', '"', '`', '\\', ',', ';', '(', ')', '\uFEFF':
			return -1
		}
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, text)
}

var startsImport = regexp.MustCompile(`^\s*(?:import[\s({]|from \S+ import\b|(?:pub )?use [\w:]+[\w:{}, *]*;?\s*$|using [\w.]+;|#include\b|export (?:type )?\{)`)

// IsImport reports whether a line starts an import, whose names a formatter may sort, merge or split.
func IsImport(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return line != "" && strings.IndexByte("ifpu#e", line[0]) >= 0 && startsImport.MatchString(line)
}

// Words returns the names and numbers in a text.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// A File is a source file without its layout.
type File struct {
	// Lines holds the plain text of each line that has any, the imports aside.
	Lines []string
	// all is the plain text with the imports, and body is without them.
	all, body string
	imported  Names
}

// Parse reduces a file.
func Parse(text string) *File {
	f := &File{all: Text(text), imported: Names{}}
	open := 0
	for line := range strings.Lines(text) {
		if open > 0 || IsImport(line) {
			open = max(0, open+strings.Count(line, "(")+strings.Count(line, "{")-strings.Count(line, ")")-strings.Count(line, "}"))
			for _, word := range Words(line) {
				f.imported[word] = true
			}
		} else if line = Text(line); line != "" {
			f.Lines = append(f.Lines, line)
		}
	}
	f.body = strings.Join(f.Lines, "")
	return f
}

// Imported returns the names and the parts of the paths that the file imports.
func (f *File) Imported() Names { return f.imported }

// Same reports whether a formatter could have turned one file into the other.
func (f *File) Same(other *File) bool {
	return f.all == other.all || f.body == other.body && maps.Equal(f.imported, other.imported)
}

// Count returns how often the file holds some lines.
func (f *File) Count(lines string) int { return strings.Count(f.all, Text(lines)) }

// Has reports whether the file holds some lines, however they are wrapped now.
func (f *File) Has(lines string) bool {
	return strings.Contains(f.all, Text(lines)) ||
		IsImport(lines) && !slices.ContainsFunc(Words(lines), func(word string) bool { return !f.imported[word] })
}
