package check

import (
	"path"
	"slices"
	"strings"
)

const (
	groupSeparator = "::"
	blockSeparator = " > "
)

var (
	escape   = strings.NewReplacer("/", `\/`, "[", `\[`, blockSeparator, ` \> `)
	unescape = strings.NewReplacer(`\/`, "/", `\[`, "[", ` \> `, blockSeparator)
)

// Key names a test in its group: a package, file, class or binary, or none. A subtest's
// name is its parent's, a slash and its own, and a parametrised case follows a "[".
func Key(group, name string) string {
	if group == "" {
		return name
	}
	return group + groupSeparator + name
}

// Literal escapes free text for use in a name, so that nothing in it starts a subtest.
func Literal(text string) string { return escape.Replace(text) }

// Nested returns the name of a test from the titles of its describe blocks and its own.
func Nested(titles []string) string {
	parts := make([]string, len(titles))
	for i, title := range titles {
		parts[i] = Literal(title)
	}
	return strings.Join(parts, blockSeparator)
}

// nameOf returns a key without its group.
func nameOf(key string) string {
	if _, name, ok := strings.Cut(key, groupSeparator); ok {
		return name
	}
	return key
}

func groupOf(key string) string { return strings.TrimSuffix(key, nameOf(key)) }

// bareName returns a test's name as people write it: with no group and no escapes.
func bareName(key string) string { return unescape.Replace(nameOf(key)) }

// parentOf returns the test that key is a subtest or a parametrised case of, or its describe block.
func parentOf(key string) (string, bool) {
	for i, start := len(key)-1, len(groupOf(key)); i > start; i-- {
		if (key[i] == '/' || key[i] == '[') && key[i-1] != '\\' || strings.HasPrefix(key[i:], blockSeparator) {
			return key[:i], true
		}
	}
	return groupOf(key), false
}

// aliases returns all that a pattern may match to name a test: its key or a parent's,
// with or without the group, modules and describe blocks in front.
func aliases(key string) (names []string) {
	for ok := true; ok; key, ok = parentOf(key) {
		for name, more := key, true; more; _, name, more = strings.Cut(name, groupSeparator) {
			for inner, more := name, true; more; _, inner, more = strings.Cut(inner, blockSeparator) {
				names = append(names, inner)
			}
		}
	}
	return names
}

// ignored reports whether a pattern names the test or a parent of it.
func ignored(key string, patterns []string) bool {
	return slices.ContainsFunc(aliases(key), func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, name) })
	})
}

// matches reports whether pattern is name, or a glob for it. A star stops at a
// subtest's slash, and not at one that is just text.
func matches(pattern, name string) bool {
	plain := name
	if strings.Contains(name, `\`) {
		plain = unescape.Replace(name)
	}
	if match, _ := path.Match(pattern, plain); match || pattern == plain {
		return true
	}
	if !strings.Contains(name, `\/`) {
		return false
	}
	match, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(plain, "/", "\x00"))
	return match
}
