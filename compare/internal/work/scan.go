package work

import (
	"strings"
	"unicode/utf8"
)

// A pair is a word, the next word, and a hash of the signs between them. Text
// is held as a count of its pairs, which layout does not change.
type pair struct {
	left, right word
	signs       uint32
}

// A word is an index into a Meter's words. Zero is the edge of a text.
type word int32

// A bag counts pairs: gained ones up, lost ones down.
type bag map[pair]int

// A chain turns a run of words and signs into pairs.
type chain struct {
	pairs []pair
	open  pair
	// comma is held back, since one that ends a list is layout.
	comma bool
}

func (c *chain) sign(b byte) {
	if b != ')' && b != ']' && b != '}' {
		c.flush()
	}
	if c.comma = b == ','; !c.comma {
		c.hash(b)
	}
}

func (c *chain) hash(b byte) { c.open.signs = (c.open.signs^uint32(b))*16777619 + 1 }

func (c *chain) flush() {
	if c.comma {
		c.comma = false
		c.hash(',')
	}
}

func (c *chain) word(w word) {
	c.flush()
	c.open.right = w
	c.pairs, c.open = append(c.pairs, c.open), pair{left: w}
}

func (c *chain) close() []pair {
	if c.open != (pair{}) {
		c.word(0)
	}
	return c.pairs
}

// A scanner reads a stretch of a file. The stretch may begin anywhere, so
// comments and strings are recognised within a line.
type scanner struct {
	syntax
	meter         *Meter
	code, remarks chain
	// indents holds the widths of the open blocks, and depth counts open brackets.
	indents []int
	depth   int
}

func (s *scanner) scan(text string) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "":
		case s.isRemark(trimmed):
			s.remark(trimmed)
		default:
			if s.indented && s.depth == 0 {
				s.step(len(line) - len(strings.TrimLeft(line, " \t")))
			}
			s.line(strings.TrimSuffix(trimmed, `\`)) // a continued line is layout
		}
	}
}

func (s *scanner) isRemark(line string) bool {
	if s.comment == "//" && (strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "* ") || line == "*" || line == "*/") {
		return !strings.Contains(strings.TrimSuffix(line, "*/"), "*/")
	}
	return s.comment != "" && strings.HasPrefix(line, s.comment) && !strings.HasPrefix(line, "//go:") && !strings.HasPrefix(line, "#!")
}

// step notes the blocks that a line closes or opens, whatever their width.
func (s *scanner) step(indent int) {
	for len(s.indents) > 0 && s.indents[len(s.indents)-1] > indent {
		s.indents = s.indents[:len(s.indents)-1]
		s.code.sign('\b')
	}
	if len(s.indents) == 0 || s.indents[len(s.indents)-1] < indent {
		s.indents = append(s.indents, indent)
		s.code.sign('\t')
	}
}

func (s *scanner) remark(text string) {
	for i := 0; i < len(text); i++ {
		if n := wordLength(text[i:]); n > 0 {
			s.remarks.word(s.meter.intern(text[i : i+n]))
			i += n - 1
		}
	}
}

func (s *scanner) line(text string) {
	closing := -1 // where the open string literal ends
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case isWordByte(b):
			n := wordLength(text[i:])
			s.code.word(s.meter.intern(text[i : i+n]))
			i += n - 1
		case i < closing:
			s.code.sign(b)
		case b == '"' || b == '\'' || b == '`':
			if i > closing && !s.prose {
				closing = literalEnd(text, i)
			}
			if s.loose && b == '\'' {
				b = '"'
			}
			s.code.sign(b)
		case b == ' ' || b == '\t':
			if s.comment != "" && strings.HasPrefix(text[i+1:], s.comment) {
				s.remark(text[i:])
				return
			}
		case b == ';' && s.loose:
		default:
			s.bracket(b)
			s.code.sign(b)
		}
	}
}

func (s *scanner) bracket(b byte) {
	switch b {
	case '(', '[', '{':
		s.depth++
	case ')', ']', '}':
		s.depth = max(0, s.depth-1)
	}
}

// literalEnd returns the index of the quote that closes the one at open, or -1.
func literalEnd(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		switch text[i] {
		case text[open]:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

func isWordByte(b byte) bool {
	return b|0x20 >= 'a' && b|0x20 <= 'z' || b >= '0' && b <= '9' || b == '_' || b >= utf8.RuneSelf
}

func wordLength(text string) int {
	n := 0
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return n
}
