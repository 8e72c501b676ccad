package gitignore

import "strings"

// A rule is one line of a .gitignore.
type rule struct {
	globs                          []string // one for each name of a path
	negated, anchored, foldersOnly bool
}

func parseRules(text string) []rule {
	var rules []rule
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = trimSpaces(strings.TrimSuffix(line, "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		var r rule
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.foldersOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		r.globs = splitGlobs(strings.TrimPrefix(line, "/"))
		rules = append(rules, r)
	}
	return rules
}

// splitGlobs cuts a pattern at its slashes, escaped or not, but for those in a set.
func splitGlobs(pattern string) []string {
	for rest := pattern; rest != ""; {
		glob := pattern[:len(pattern)-len(rest)]
		var c byte
		if rest[0] == '[' {
			rest, _ = matchSet(rest[1:], 0)
		} else if c, rest = cutLiteral(rest); c == '/' {
			return append([]string{glob}, splitGlobs(rest)...)
		}
	}
	return []string{pattern}
}

// trimSpaces drops trailing spaces that no backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if escapesNext(trimmed) && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

func escapesNext(text string) bool { return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 }

// matches takes the names of a path from the rule's own folder down.
func (r rule) matches(names []string, isFolder bool) bool {
	if r.foldersOnly && !isFolder {
		return false
	}
	if !r.anchored {
		return matchName(r.globs[0], names[len(names)-1])
	}
	// Going back only to the latest "**" is enough, and keeps the time polynomial.
	g, n, retryGlob, retryName := 0, 0, -1, 0
	for n < len(names) {
		switch {
		case g < len(r.globs) && len(r.globs[g]) > 1 && strings.Trim(r.globs[g], "*") == "":
			if g++; g == len(r.globs) {
				return true
			}
			retryGlob, retryName = g, n
		case g < len(r.globs) && matchName(r.globs[g], names[n]):
			g, n = g+1, n+1
		case retryGlob < 0:
			return false
		default:
			retryName++
			g, n = retryGlob, retryName
		}
	}
	return g == len(r.globs)
}

// matchName matches byte by byte, as git does.
func matchName(glob, name string) bool {
	retryGlob, retryName, starred := "", "", false
	for name != "" {
		if strings.HasPrefix(glob, "*") {
			glob = glob[1:]
			retryGlob, retryName, starred = glob, name, true
		} else if rest, ok := matchByte(glob, name[0]); ok {
			glob, name = rest, name[1:]
		} else if starred {
			retryName = retryName[1:]
			glob, name = retryGlob, retryName
		} else {
			return false
		}
	}
	return strings.Trim(glob, "*") == ""
}

// matchByte matches c against the first element of glob.
func matchByte(glob string, c byte) (rest string, ok bool) {
	switch {
	case glob == "" || glob == `\`:
		return "", false
	case glob[0] == '?':
		return glob[1:], true
	case glob[0] == '[':
		return matchSet(glob[1:], c)
	default:
		want, rest := cutLiteral(glob)
		return rest, c == want
	}
}

func cutLiteral(glob string) (byte, string) {
	if glob[0] == '\\' && len(glob) > 1 {
		glob = glob[1:]
	}
	return glob[0], glob[1:]
}

// classRanges gives each POSIX class as pairs of first and last byte.
var classRanges = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
	"digit": "09", "graph": "!~", "lower": "az", "print": " ~",
	"punct": "!/:@[`{~", "space": "\t\n\r\r  ", "upper": "AZ", "xdigit": "09AFaf",
}

// matchSet matches c against a set whose opening bracket is already read.
func matchSet(set string, c byte) (rest string, ok bool) {
	negated := strings.HasPrefix(set, "!") || strings.HasPrefix(set, "^")
	if negated {
		set = set[1:]
	}
	for first := true; set != ""; first = false {
		if set[0] == ']' && !first {
			return set[1:], ok != negated
		}
		if class, after, closed := strings.Cut(set, ":]"); closed && strings.HasPrefix(class, "[:") {
			for ranges := classRanges[class[2:]]; ranges != ""; ranges = ranges[2:] {
				ok = ok || ranges[0] <= c && c <= ranges[1]
			}
			set = after
			continue
		}
		var low, high byte
		low, set = cutLiteral(set)
		if high = low; len(set) > 1 && set[0] == '-' && set[1] != ']' {
			high, set = cutLiteral(set[1:])
		}
		ok = ok || c == low || low <= c && c <= high
	}
	return "", false
}
