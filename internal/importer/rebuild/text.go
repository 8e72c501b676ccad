package rebuild

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/git/linediff"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/plain"
	"replaybench/internal/importer/trace"
)

// shows reports whether a view could be of this text.
func shows(v *session.View, text string) bool {
	const longLine = 1000 // agents cut longer ones short
	split := func(s string) []string { return strings.Split(strings.TrimRight(s, "\r\n"), "\n") }
	seen, lines := split(v.Text), split(text)
	if v.Line < 1 || v.Line-1+len(seen) > len(lines) {
		return strings.TrimSpace(v.Text) == "" && !v.Whole
	}
	if !v.Whole {
		lines = lines[v.Line-1:][:len(seen)]
	}
	return slices.EqualFunc(seen, lines, func(a, b string) bool {
		return strings.TrimRight(a, "\r") == strings.TrimRight(b, "\r") || strings.Contains(a, trace.Censored) || len(a) > longLine && len(b) > longLine
	})
}

// uncensored returns an edit in which each censored line that it expects is as its file has it.
func uncensored(e session.Edit, text string) session.Edit {
	restore := func(old, made *string) {
		for line := range strings.Lines(*old) {
			if line = strings.TrimRight(line, "\r\n"); !strings.Contains(line, trace.Censored) || strings.Contains(text, line) {
				continue
			}
			pattern, err := regexp.Compile(strings.ReplaceAll(regexp.QuoteMeta(line), trace.Censored, `[^\r\n]+`))
			if err != nil {
				continue
			}
			if found := slices.Compact(pattern.FindAllString(text, -1)); len(found) == 1 {
				*old, *made = strings.ReplaceAll(*old, line, found[0]), strings.ReplaceAll(*made, line, found[0])
			}
		}
	}
	restore(&e.Old, &e.New)
	e.Hunks = slices.Clone(e.Hunks)
	for i := range e.Hunks {
		restore(&e.Hunks[i].Old, &e.Hunks[i].New)
	}
	return e
}

// wholeText returns the file that a whole view shows.
func wholeText(v *session.View, exact bool) string {
	if exact || v.Text == "" || strings.HasSuffix(v.Text, "\n") {
		return v.Text
	}
	return v.Text + "\n"
}

func textOf(file *patch.File) string {
	if file == nil {
		return ""
	}
	return string(file.Data)
}

// alike reports whether a rebuilt file differs from a true one in layout at most.
func alike(a, b *patch.File) bool {
	if a == nil || b == nil {
		return a == b
	}
	return bytes.Equal(a.Data, b.Data) || plain.Parse(textOf(a)).Same(plain.Parse(textOf(b))) ||
		bytes.Contains(a.Data, []byte(trace.Censored)) && shows(&session.View{Line: 1, Text: textOf(a), Whole: true}, textOf(b))
}

// reworks reports whether a commit only touches up the lines that the session wrote, as a
// linter or a person may. A linter that the agent ran may also mend a few lines elsewhere.
func reworks(start, mine, committed *patch.File, linted bool) bool {
	const fewLines = 4
	if mine == nil || committed == nil {
		return false
	}
	lines, final := plain.Parse(textOf(mine)).Lines, plain.Parse(textOf(committed)).Lines
	own := linediff.Diff(plain.Parse(textOf(start)).Lines, lines)
	written, near, elsewhere := 0, 0, 0
	for _, e := range own {
		written += e.NewEnd - e.NewStart
	}
	for _, e := range linediff.Diff(lines, final) {
		old, changed := strings.Join(lines[e.OldStart:e.OldEnd], ""), strings.Join(final[e.NewStart:e.NewEnd], "")
		size := max(e.OldEnd-e.OldStart, e.NewEnd-e.NewStart)
		switch {
		case old == changed, strings.Contains(old, trace.Censored):
		case slices.ContainsFunc(own, func(o linediff.Edit) bool { return o.NewStart < e.OldEnd && e.OldStart < o.NewEnd }):
			near += size
		default:
			elsewhere += size
		}
	}
	return near <= max(fewLines, written/5) && (elsewhere == 0 || linted && elsewhere <= fewLines)
}

// linesBeyond counts the lines of a text that hold a word which is not among the known ones.
func linesBeyond(text string, known plain.Names) (n int) {
	for line := range strings.Lines(text) {
		if slices.ContainsFunc(plain.Words(line), func(word string) bool { return !known[word] }) {
			n++
		}
	}
	return n
}
