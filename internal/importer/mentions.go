package importer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/toolcall"
)

// attachMentions gives each prompt the files that the user pointed to and left the
// agent to read: those that their client lists, and documents that they name. The text
// is what the agent was shown. Other files may be private, and stay out.
func attachMentions(s *session.Session) {
	prompts := map[string]*session.Event{}
	for i := range s.Events {
		if e := &s.Events[i]; e.Kind == session.KindPrompt {
			prompts[e.Turn] = e
		}
	}
	attached := map[string]bool{}
	for _, turn := range s.Turns() {
		prompt := prompts[turn.ID]
		if prompt == nil {
			continue
		}
		calls := toolcall.Walk(&turn, s.Dir, nil)
		for i, input := range prompt.Inputs {
			if input.Kind == session.InputFile {
				prompt.Inputs[i].Text = cmp.Or(input.Text, shown(calls, absolute(s.Dir, input.Name)))
				attached[absolute(s.Dir, input.Name)] = true
			}
		}
		given := strings.ReplaceAll(turn.Given(), `\`, "/")
		for _, c := range calls {
			if c.View == nil {
				continue
			}
			file := absolute(c.Home, c.View.Path)
			name := strings.TrimPrefix(file, absolute(s.Dir, ".")+"/")
			if name == file && strings.Contains(file, "/") {
				name = path.Join(path.Base(path.Dir(file)), path.Base(file))
			}
			if attached[file] || !isDocument(file) || !strings.Contains(given, name) {
				continue
			}
			if text := shown(calls, file); text != "" {
				prompt.Inputs, attached[file] = append(prompt.Inputs, session.Input{Kind: session.InputFile, Name: file, Text: text}), true
			}
		}
	}
}

func isDocument(name string) bool { return onlyProse([]string{name}) || path.Ext(name) == ".txt" }

var drive = regexp.MustCompile(`^[A-Za-z]:/`)

// absolute resolves a recorded path against a recorded folder, with forward slashes.
func absolute(dir, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if path.IsAbs(name) || drive.MatchString(name) || strings.HasPrefix(name, "~") {
		return path.Clean(name)
	}
	return path.Join(strings.ReplaceAll(dir, `\`, "/"), name)
}

// printsOneFile also matches what a View cannot be made of, such as a quoted path.
var printsOneFile = regexp.MustCompile(`^(?:cat|Get-Content|sed -n ['"]?1,\d+p['"]?) [^;&|<>\n]+$`)

// shown returns a file from its top, as far as calls showed it before any changed it.
func shown(calls []toolcall.Call, file string) string {
	var lines []string
	for _, c := range calls {
		switch v := c.View; {
		case slices.ContainsFunc(c.Edits, func(e session.Edit) bool { return absolute(c.Home, e.Path) == file }):
			return strings.Join(lines, "\n")
		case v != nil && absolute(c.Home, v.Path) == file && v.Line >= 1 && v.Line <= len(lines)+1:
			seen := strings.Split(strings.TrimSuffix(v.Text, "\n"), "\n")
			lines = append(lines, seen[min(len(seen), len(lines)+1-v.Line):]...)
		case v == nil && lines == nil && c.Outcome == session.Succeeded && printsOneFile.MatchString(c.Command) && mentions(c, file):
			lines = strings.Split(strings.TrimSuffix(c.Output, "\n"), "\n")
		}
	}
	return strings.Join(lines, "\n")
}

// mentions reports whether a call names a file, in whichever way its shell quotes it.
func mentions(c toolcall.Call, file string) bool {
	return strings.Contains(strings.ReplaceAll(c.Command+" "+strings.Join(c.Paths, " "), `\ `, " "), path.Base(file))
}
