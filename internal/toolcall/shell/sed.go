package shell

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// InPlace matches the flag with which sed or perl rewrites its files.
var InPlace = regexp.MustCompile(`^(?:-[0-9Eprn]*i|--in-place)`)

var scriptFlag = regexp.MustCompile(`^-[^-.]*e$`)

// ScriptsAndFiles tells the operands of sed or perl apart.
func ScriptsAndFiles(args []Word) (scripts, files []Word) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i].Text; {
		case scriptFlag.MatchString(arg) && i+1 < len(args):
			i++
			scripts = append(scripts, args[i])
		case arg != "" && arg[0] != '-':
			files = append(files, args[i])
		}
	}
	if len(scripts) == 0 && len(files) > 0 {
		return files[:1], files[1:]
	}
	return scripts, files
}

// sedWrites returns what sed changes in place. The outcome is known for plain
// substitutions, on which GNU's sed and BSD's agree.
func sedWrites(args []Word) []Write {
	scripts, files := ScriptsAndFiles(args)
	edits, extended, known := false, false, true
	for _, arg := range args {
		if flags, _, _ := strings.Cut(arg.Text, "i"); strings.HasPrefix(arg.Text, "-") && arg.Text != "-e" {
			edits, extended = edits || InPlace.MatchString(arg.Text), extended || strings.ContainsAny(flags, "Er")
			known = known && strings.Trim(flags, "-Er") == ""
		}
	}
	if !edits {
		return nil
	}
	type step struct {
		first, last int
		change      func(string) string
	}
	var steps []step
	for _, script := range scripts {
		first, last, command := addressed(script.Text)
		change := substitution(command, extended)
		// BSD's sed counts lines on through all the files.
		if !known || !script.Exact || change == nil || command != script.Text && len(files) > 1 {
			return each(files, Write{})
		}
		steps = append(steps, step{first, last, change})
	}
	return each(files, Write{Change: func(old string) string {
		lines := strings.Split(old, "\n")
		for i := range lines {
			for _, step := range steps {
				if (lines[i] != "" || i < len(lines)-1) && step.first <= i+1 && i+1 <= step.last {
					lines[i] = step.change(lines[i])
				}
			}
		}
		return strings.Join(lines, "\n")
	}})
}

var lineNumbers = regexp.MustCompile(`^(\d+)(?:,(\d+))?`)

// addressed splits a script into the lines that it is for, counted from 1, and its command.
func addressed(script string) (first, last int, command string) {
	match := lineNumbers.FindStringSubmatch(script)
	if match == nil {
		return 1, math.MaxInt, script
	}
	first, _ = strconv.Atoi(match[1])
	last, _ = strconv.Atoi(match[2])
	return first, max(first, last), script[len(match[0]):]
}

// substitution returns what one s command does to a line, or nil for any other script.
func substitution(script string, extended bool) func(line string) string {
	if len(script) < 4 || script[0] != 's' || !strings.ContainsAny(script[1:2], "/|#,@:!") {
		return nil
	}
	parts, delimiter := []string{""}, script[1]
	for i := 2; i < len(script); i++ {
		switch last := len(parts) - 1; {
		case script[i] == '\\' && i+1 < len(script):
			if script[i+1] == '|' && delimiter == '|' {
				return nil
			}
			parts[last] += script[i : i+2]
			i++
		case script[i] == delimiter:
			parts = append(parts, "")
		default:
			parts[last] += script[i : i+1]
		}
	}
	if len(parts) != 3 || parts[0] == "" || parts[2] != "" && parts[2] != "g" || disputed.MatchString(parts[0]) {
		return nil
	}
	pattern, err := regexp.Compile(goExpression(parts[0], extended))
	template, ok := goTemplate(parts[1])
	if err != nil || !ok {
		return nil
	}
	pattern.Longest()
	return func(line string) string {
		if parts[2] == "g" {
			return pattern.ReplaceAllString(line, template)
		}
		match := pattern.FindStringSubmatchIndex(line)
		if match == nil {
			return line
		}
		return string(pattern.ExpandString([]byte(line[:match[0]]), template, line, match)) + line[match[1]:]
	}
}

// disputed matches what means one thing to one sed, and another to the next or to Go.
var disputed = regexp.MustCompile(`\\[a-zA-Z0-9<>+?|]|(?:^|[^\\])\[[^\]]*\\|.\^|\$.`)

// goExpression swaps what a backslash means ahead of the operators that a basic
// expression lacks.
func goExpression(expression string, extended bool) string {
	if extended {
		return expression
	}
	return strings.NewReplacer(
		`\\`, `\\`, `\(`, `(`, `\)`, `)`, `\{`, `{`, `\}`, `}`, `(`, `\(`, `)`, `\)`, `{`, `\{`, `}`, `\}`, `+`, `\+`, `?`, `\?`, `|`, `\|`,
	).Replace(expression)
}

func goTemplate(replacement string) (template string, ok bool) {
	var out strings.Builder
	for i := 0; i < len(replacement); i++ {
		c, escaped := replacement[i], replacement[i] == '\\' && i+1 < len(replacement)
		if escaped {
			i++
			c = replacement[i]
		}
		switch {
		case escaped && '0' <= c && c <= '9':
			out.WriteString("${" + string(c) + "}")
		case escaped && ('a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'):
			return "", false
		case c == '&' && !escaped:
			out.WriteString("${0}")
		case c == '$':
			out.WriteString("$$")
		default:
			out.WriteByte(c)
		}
	}
	return out.String(), true
}
