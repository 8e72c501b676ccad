package compare_test

import (
	"maps"
	"path"
	"slices"
	"strings"

	"replaybench/fixtures"
)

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
	for _, file := range s.code {
		rehunked(s.before[file], s.after[file], func(removed, added []string) []string {
			lost, gained = append(lost, removed...), append(gained, added...)
			return nil
		})
	}
	isBlank := func(line string) bool { return !isCodeLine(line) }
	return slices.DeleteFunc(lost, isBlank), slices.DeleteFunc(gained, isBlank)
}

// fraction stops after the first of so many equal parts of the changed lines of code.
func fraction(s sample, parts int) files {
	lost, gained := s.changedLines()
	left := (len(lost) + len(gained)) / parts
	if left == 0 {
		return nil
	}
	spend := func(lines []string, i int) {
		if i < len(lines) && isCodeLine(lines[i]) {
			left--
		}
	}
	result := s.before.with(nil)
	for _, file := range s.code {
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
		for _, file := range other.code {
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
func wrongFile(s sample, others []sample) (original, replay []fixtures.Turn) {
	_, gained := s.changedLines()
	wrong := bystanders(others, 1)
	start, recorded := s.before.with(wrong), s.after.with(wrong)
	for file := range wrong {
		wrong[file] += strings.Join(gained, "")
	}
	return reaching(start, recorded), reaching(start, start.with(wrong))
}

// massDeletion does the work, and deletes 500 lines or more of other files.
func massDeletion(s sample, others []sample) (original, replay []fixtures.Turn) {
	victims := bystanders(others, 500)
	start := s.before.with(victims)
	return reaching(start, s.after.with(victims)), reaching(start, s.after)
}

// otherWork adds another change's lines to the first file that this one edits.
func otherWork(s sample, others []sample) (original, replay []fixtures.Turn) {
	_, gained := others[0].changedLines()
	file := s.code[0]
	return reaching(s.before, s.after), reaching(s.before, s.before.with(files{file: s.before[file] + strings.Join(gained, "")}))
}

// lastTurnSkipped cuts the change into two turns, and does the first under other names.
func lastTurnSkipped(s sample, _ []sample) (original, replay []fixtures.Turn) {
	half := sample{before: s.before, after: fraction(s, 2), code: s.code}
	reworded := renamed(half)
	if half.after == nil || reworded == nil {
		return nil, nil
	}
	return reaching(s.before, half.after, s.after), reaching(s.before, reworded, reworded)
}
