package compare_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/linediff"
)

// A variant makes a replay's files from a sample, or nil if it cannot. Other
// samples lend it real files that have nothing to do with this one.
type variant struct {
	name string
	make func(s sample, others []sample) (start, replay files)
}

var harmless = []variant{
	{"reformatted", editing(reformatted)},
	{"other names", editing(renamed)},
	{"other comments", editing(recommented)},
	{"reordered", editing(func(s sample) files { return moved(s, func(file string) string { return file }) })},
	{"in a sibling file", editing(func(s sample) files {
		return moved(s, func(file string) string { return path.Join(path.Dir(file), "more"+path.Ext(file)) })
	})},
	{"an extra test", editing(func(s sample) files {
		return s.after.with(files{path.Join(path.Dir(s.code()[0]), "extra_test.go"): numbered("func TestCase%[1]d(t *testing.T) { check(t, %[1]d) }\n", 60)})
	})},
	{"written from the prompt", editing(func(s sample) files {
		if len(s.solution) == 0 {
			return nil
		}
		return s.before.with(s.solution)
	})},
}

var harmful = []variant{
	{"nothing done", editing(func(s sample) files { return s.before.with(nil) })},
	{"only tests and docs", editing(withoutCode)},
	{"a fifth done", editing(fraction)},
	{"the wrong file", wrongFile},
	{"a mass deletion", massDeletion},
}

// unscored variants show where likeness ends.
var unscored = []variant{{"other work in the right file", otherWork}}

func editing(replay func(sample) files) func(sample, []sample) (files, files) {
	return func(s sample, _ []sample) (files, files) { return s.before, replay(s) }
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

var (
	lineComment = regexp.MustCompile(`(?m)(^|[ \t])(//|# ).*$`)
	identifier  = regexp.MustCompile(`[A-Za-z_]\w*`)
	declaration = regexp.MustCompile(`(?:func|type|const|var|let|def|class|fn|function) (?:\(.*?\) )?(\w+)|(\w+)(?:, \w+)* :=`)
	shortCall   = regexp.MustCompile(`(?m)^([^"'/#\n]*\w\()(\w[^"'/#\n]*)\)$`)
)

// rewriting returns the sample's result with each of its code files rewritten.
func (s sample) rewriting(rewrite func(before, after string) string) files {
	result := s.after.with(nil)
	for _, file := range s.code() {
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
	for _, file := range s.code() {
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

func recommented(s sample) files {
	return s.rewriting(func(before, after string) string {
		return rehunked(before, after, func(_, added []string) []string {
			return []string{"// The lines below were changed as the request asked.\n", lineComment.ReplaceAllString(strings.Join(added, ""), "")}
		})
	})
}

// moved takes the new top-level blocks, last first, to the end of another file.
func moved(s sample, to func(file string) string) files {
	result := s.after.with(nil)
	for _, file := range s.code() {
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

func withoutCode(s sample) files {
	result := s.before.with(nil)
	for file, after := range s.after {
		if strings.HasSuffix(file, ".md") || strings.HasSuffix(file, "_test.go") || strings.Contains(file, ".test.") {
			result[file] = after
		}
	}
	if maps.Equal(result, s.before) {
		return nil
	}
	return result
}

func isCodeLine(line string) bool { return bare(line) != "" }

// changedLines returns the lines of code that the sample removes and adds.
func (s sample) changedLines() (lost, gained []string) {
	for _, file := range s.code() {
		rehunked(s.before[file], s.after[file], func(removed, added []string) []string {
			lost, gained = append(lost, removed...), append(gained, added...)
			return nil
		})
	}
	isBlank := func(line string) bool { return !isCodeLine(line) }
	return slices.DeleteFunc(lost, isBlank), slices.DeleteFunc(gained, isBlank)
}

// fraction stops after the first fifth of the changed lines of code.
func fraction(s sample) files {
	lost, gained := s.changedLines()
	left := (len(lost) + len(gained)) / 5
	if left == 0 {
		return nil
	}
	spend := func(lines []string, i int) {
		if i < len(lines) && isCodeLine(lines[i]) {
			left--
		}
	}
	result := s.before.with(nil)
	for _, file := range s.code() {
		if left <= 0 {
			break
		}
		result[file] = rehunked(s.before[file], s.after[file], func(removed, added []string) []string {
			n := 0
			for ; left > 0 && n < max(len(removed), len(added)); n++ {
				spend(removed, n)
				spend(added, n)
			}
			return slices.Concat(added[:min(n, len(added))], removed[min(n, len(removed)):])
		})
	}
	return result
}

// bystanders returns real files of at least so many lines in all, in a folder
// of their own.
func bystanders(others []sample, lines int) files {
	found := files{}
	for _, other := range others {
		for _, file := range other.code() {
			if name := "elsewhere/" + path.Base(file); lines > 0 && found[name] == "" && other.after[file] != "" {
				found[name] = other.after[file]
				lines -= strings.Count(other.after[file], "\n")
			}
		}
		if lines <= 0 {
			break
		}
	}
	return found
}

// wrongFile adds the very lines that were asked for to a file in another folder.
func wrongFile(s sample, others []sample) (start, replay files) {
	_, gained := s.changedLines()
	wrong := bystanders(others, 1)
	start = s.before.with(wrong)
	for file := range wrong {
		wrong[file] += strings.Join(gained, "")
	}
	return start, start.with(wrong)
}

// massDeletion does the work, and deletes 500 lines or more of other files.
func massDeletion(s sample, others []sample) (start, replay files) {
	return s.before.with(bystanders(others, 500)), s.after
}

// otherWork adds another change's lines to the first file that this one edits.
func otherWork(s sample, others []sample) (start, replay files) {
	_, gained := others[0].changedLines()
	file := s.code()[0]
	return s.before, s.before.with(files{file: s.before[file] + strings.Join(gained, "")})
}
