package compare_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/git/linediff"
)

var (
	lineComment = regexp.MustCompile(`(?m)(^|[ \t])(//|# ).*$`)
	identifier  = regexp.MustCompile(`[A-Za-z_]\w*`)
	declaration = regexp.MustCompile(`(?:func|type|const|var|let|def|class|fn|function) (?:\(.*?\) )?(\w+)|(\w+)(?:, \w+)* :=`)
	shortCall   = regexp.MustCompile(`(?m)^([^"'/#\n]*\w\()(\w[^"'/#\n]*)\)$`)
)

// rewriting returns the sample's result with each of its code files rewritten.
func (s sample) rewriting(rewrite func(before, after string) string) files {
	result := s.after.with(nil)
	for _, file := range s.code {
		if after, kept := s.after[file]; kept {
			result[file] = rewrite(s.before[file], after)
		}
	}
	return result
}

// reformatted indents, wraps and ends the lines of whole files in another way.
func reformatted(s sample) files {
	return s.rewriting(func(_, after string) string {
		after = shortCall.ReplaceAllString(after, "$1\n\t\t$2,\n\t)")
		return strings.NewReplacer("\t", "  ", "\n", "\r\n").Replace(after)
	})
}

// renamed gives each name that the change declares one with nothing in common.
func renamed(s sample) files {
	fresh := map[string]bool{}
	for _, file := range s.code {
		for _, match := range declaration.FindAllStringSubmatch(s.after[file], -1) {
			fresh[match[1]+match[2]] = true
		}
	}
	for _, before := range s.before {
		for _, name := range identifier.FindAllString(before, -1) {
			delete(fresh, name)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return s.rewriting(func(_, after string) string {
		return identifier.ReplaceAllStringFunc(after, func(name string) string {
			if fresh[name] {
				return fmt.Sprintf("n%.4x", sha256.Sum256([]byte(name)))
			}
			return name
		})
	})
}

// rehunked rebuilds after, with what hunk returns in place of each hunk.
func rehunked(before, after string, hunk func(removed, added []string) []string) string {
	old, fresh := linediff.Split(before), linediff.Split(after)
	var lines []string
	at := 0
	for _, e := range linediff.Diff(old, fresh) {
		lines = append(append(lines, old[at:e.OldStart]...), hunk(old[e.OldStart:e.OldEnd], fresh[e.NewStart:e.NewEnd])...)
		at = e.OldEnd
	}
	return strings.Join(append(lines, old[at:]...), "")
}

func otherComments(s sample) files {
	return s.rewriting(func(before, after string) string {
		return rehunked(before, after, func(_, added []string) []string {
			return []string{"// The lines below were changed as the request asked.\n", lineComment.ReplaceAllString(strings.Join(added, ""), "")}
		})
	})
}

// moved takes the new top-level blocks, last first, to the end of another file.
func moved(s sample, to func(file string) string) files {
	result := s.after.with(nil)
	for _, file := range s.code {
		var blocks []string
		rest := rehunked(s.before[file], s.after[file], func(removed, added []string) []string {
			if len(removed) > 0 || !slices.ContainsFunc(added, func(line string) bool { return declaration.MatchString(line) && line[0] > ' ' }) {
				return added
			}
			blocks = append(blocks, strings.SplitAfter(strings.Join(added, ""), "\n}\n")...)
			return nil
		})
		if slices.Reverse(blocks); len(blocks) > 0 {
			if result[file] = rest; rest == "" {
				delete(result, file)
			}
			result[to(file)] += strings.Join(blocks, "")
		}
	}
	if maps.Equal(result, s.after) {
		return nil
	}
	return result
}

// doneEarly does a second turn's work in the first, in other words.
func doneEarly(s sample, others []sample) (original, replay []fixtures.Turn) {
	reworded, first := renamed(s), bystanders(others, 1)
	if len(s.solution) > 0 {
		reworded = s.before.with(s.solution)
	} else if reworded == nil {
		return nil, nil
	}
	for file := range first {
		_, gained := others[0].changedLines()
		first[file] = strings.Join(gained, "")
	}
	return reaching(s.before, s.before.with(first), s.after.with(first)), reaching(s.before, reworded.with(first), reworded.with(first))
}
