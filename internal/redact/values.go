package redact

import (
	"regexp"
	"strings"
	"unicode"
)

// The tests here tell a password from what else stands in a password's place.

var (
	// standIn matches what is written where a password would be: a variable, a
	// template's field, a path, a flag, a mask or a word such as "none".
	standIn = regexp.MustCompile(`^(?:\$[({]|\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)(?:\W|$)|%(?:\W|\w+%|[a-z]$)|[<{\[(][A-Za-z_ .-]*(?:[>}\])(\[]|$)|#\{|` +
		`~?\.{0,2}/[a-z._-]+(?:/|$)|--?[a-z]|[\d.]+:\d+)|\$\{|\{\{|^\W+$|\.\.\.|…|(?i:redacted|^your|` +
		`^(?:x+|true|false|null|none|nil|undefined|empty|string|text|optional|required|(?:in)?valid|(?:in)?correct|wrong|expired|missing|pass|pwd?|token|value)\W*$|` +
		`^[a-z_-]*(?:passw(?:or)?d|secret|passphrase|[_-]token)[a-z_-]*\d?\W*$)`)
	// code matches an expression: a call, an index, a member, or a name ahead of a comma or bracket.
	code = regexp.MustCompile(`^[&*!@$]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_$]\w*)*(?:[(\[{<]|[,;)\]}]+$)|^[&*!@$]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[a-zA-Z_]{2,}\d{0,3})+\W*$`)
	// bitSize matches the number in a name such as Uint8Array.
	bitSize = regexp.MustCompile(`([a-z]{3})(?:8|16|32|64|128|256|512)([A-Z][a-z]{2}|$)`)
	// syllables splits a word or a name into its parts.
	syllables = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// ordinary matches the terms that speak of passwords, and hold a digit or a sign.
	ordinary = regexp.MustCompile(`(?i)^(?:(?:sha-?\d+|md5|base64|argon2\w*|pbkdf2\w*|utf-?\d+|oauth2?|2fa)(?:-\w+)?|v?\d+[\d.+-]*[a-z-]*|https?:.*|` +
		`\S+\.[a-z]{1,4}(?::\d+)*|[a-z_.-]+=.*)$`)
	// filler matches what the passwords of tests and examples are made of.
	filler = regexp.MustCompile(`(?i)pass(?:word)?|p@ssw0rd|s[e3]cret|secure|test|example|dummy|fake|sample|changeme|super|admin|user|wrong|new|old|abc|[\d\W_]`)
)

func isLiteral(v string) bool { return len(v) >= 4 && !standIn.MatchString(v) }

// isUnusual reports whether v is a literal that is neither a word nor code.
func isUnusual(v string) bool { return isLiteral(v) && !isWord(v) && !code.MatchString(v) }

// isWord reports whether v reads as words or as a name in code.
func isWord(v string) bool {
	v = bitSize.ReplaceAllString(strings.Trim(v, `*_.,;:!?()[]{}$`), "$1$2")
	if strings.ContainsFunc(v, func(c rune) bool { return !unicode.IsLetter(c) && !strings.ContainsRune(" _-./'’|", c) }) {
		return false
	}
	// Random letters change case at every other step, and seldom hold a vowel.
	parts := len(syllables.FindAllStringIndex(v, -1))
	vowels := 0
	for _, c := range strings.ToLower(v) {
		if strings.ContainsRune("aeiouy", c) || c > unicode.MaxASCII {
			vowels++
		}
	}
	return len(v) < 8 || 3*parts <= len(v) && 5*vowels >= len(v)
}

func isPasswordInProse(v string) bool {
	return len(v) >= 6 && (strings.Trim(v, "0123456789") == "" || isUnusual(v) && !ordinary.MatchString(v))
}

// isDistinctive reports whether a password is unlikely to stand anywhere else by
// chance. Only such a one is masked away from the place that shows what it is.
func isDistinctive(v string) bool {
	const shortest, long, leastOwnLetters = 8, 32, 3
	return len(v) >= long && !isWord(v) ||
		len(v) >= shortest && !isWord(v) && !code.MatchString(v) && !ordinary.MatchString(v) && len(filler.ReplaceAllString(v, "")) >= leastOwnLetters
}
