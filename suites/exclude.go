package suites

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"replaybench/internal/text/words"
)

// Matches reports whether a pattern matches the NAME or the SUITE/NAME of a case.
func (s *Suite) Matches(pattern, name string) bool {
	return slices.ContainsFunc([]string{name, s.Name + "/" + name}, func(name string) bool {
		matched, _ := doublestar.Match(pattern, name)
		return matched || pattern == name
	})
}

// exclude marks the folders that the entries of "exclude" match. An entry that
// matches none is a problem: the case that it was meant for would be run and paid for.
func (f *file) exclude(s *Suite, folders []folder) {
	for i, entry := range f.Exclude {
		where, used := at{"exclude", i}, false
		reason := "excluded at " + filepath.ToSlash(f.doc.Position(where))
		if comment := strings.TrimSpace(strings.TrimLeft(f.doc.Comment(where), "#")); comment != "" {
			reason += ": " + comment
		}
		for n := range folders {
			each := &folders[n]
			if !s.Matches(strings.TrimRight(entry, "/"), each.name) && !matchesPath(filepath.Dir(s.Path), entry, each.dir) {
				continue
			}
			if used = true; each.excluded == "" {
				each.excluded = reason
			}
		}
		switch {
		case used, f.loading == remaining, len(folders) == 0:
		case !doublestar.ValidatePattern(slashed(entry)):
			f.fail(where, "the pattern %s is malformed; close its brackets", entry)
		default:
			f.fail(where, "exclude: %q matches no case of this suite; %s", entry, suggestCase(entry, folders))
		}
	}
}

// matchesPath reports whether an entry, read as those of "fixtures" are in a suite
// in dir, names a folder.
func matchesPath(dir, entry, path string) bool {
	entry = filepath.ToSlash(filepath.Clean(slashed(entry)))
	literal, wild := doublestar.SplitPattern(entry)
	rest, err := filepath.Rel(absolute(from(dir, literal)), absolute(path))
	matched, _ := doublestar.Match(wild, filepath.ToSlash(rest))
	return matched && err == nil && filepath.IsLocal(rest) || absolute(from(dir, entry)) == absolute(path)
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// suggestCase returns the remedy for an entry that matches no folder.
func suggestCase(entry string, folders []folder) string {
	var names []string
	for _, each := range folders {
		names = append(names, each.name)
	}
	// Imported names are long, so people also write only the start of one.
	word := filepath.Base(slashed(entry))
	begun := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, word) })
	switch suggestion := words.Suggest(word, names); {
	case strings.HasPrefix(suggestion, "did you mean"):
		return suggestion
	case begun >= 0:
		return words.Suggest(names[begun], names)
	default:
		return "remove it, or name one of " + words.List(names, 10)
	}
}
