package importer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/trace"
	"replaybench/internal/toolcall"
	"replaybench/internal/toolcall/shell"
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
			if file := absolute(s.Dir, input.Name); input.Kind == session.InputFile {
				if attached[file] = true; input.Text == "" {
					prompt.Inputs[i].Text, prompt.Inputs[i].Late, _ = shown(calls, file)
				}
			}
		}
		for _, file := range namedDocuments(s.Dir, turn.Given(), calls) {
			if text, late, read := shown(calls, file); read && !attached[file] {
				prompt.Inputs, attached[file] = append(prompt.Inputs, session.Input{Kind: session.InputFile, Name: file, Text: text, Late: late}), true
			}
		}
	}
}

var documentPath = regexp.MustCompile(`/[\w.-]+\.(?:md|rst|adoc|txt)\b`)

// namedDocuments returns the documents that calls read and that the user's text names:
// by their path from dir or, if they lie elsewhere, by their folder and name.
func namedDocuments(dir, given string, calls []toolcall.Call) (files []string) {
	given = strings.ReplaceAll(given, `\`, "/")
	for _, c := range calls {
		for _, file := range filesRead(c) {
			name := strings.TrimPrefix(file, absolute(dir, ".")+"/")
			if name == file && strings.Contains(file, "/") {
				name = path.Join(path.Base(path.Dir(file)), path.Base(file))
			}
			// A published log may have a path censored, and the prompt not.
			named := names(given, name) || strings.Contains(file, trace.Censored) && len(documentPath.FindAllString(given, 2)) == 1
			if isDocument(file) && named && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// names reports whether a text has a path whole, and not as a part of another name.
func names(text, name string) bool {
	return strings.Contains(text, name) && regexp.MustCompile(`(?:^|[^\w.-])`+regexp.QuoteMeta(name)+`(?:$|[^\w-])`).MatchString(text)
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

var (
	printers = []string{"cat", "nl", "sed", "head", "Get-Content"}
	// printsOneFile also matches what no View is made of, such as a quoted path.
	printsOneFile = regexp.MustCompile(`^(?:cat|nl -ba|Get-Content|head -n? ?\d+|sed -n ['"]?1,\d+p['"]?) [^;&|<>\n]+$`)
	notAFile      = regexp.MustCompile(`^(?:-.*|[\d,$]+p?)$`)
	lineNumber    = regexp.MustCompile(`(?m)^ *\d+\t`)
)

// filesRead returns the files that a call printed, or may have.
func filesRead(c toolcall.Call) (files []string) {
	if c.View != nil {
		return []string{absolute(c.Home, c.View.Path)}
	}
	for _, command := range shell.Parse(c.Command, absolute(c.Home, cmp.Or(c.Dir, "."))) {
		if c.Outcome == session.Succeeded && slices.Contains(printers, command.Program()) && len(command.Writes()) == 0 {
			for _, word := range command.Texts()[1:] {
				if !notAFile.MatchString(word) {
					files = append(files, absolute(command.Dir, word))
				}
			}
		}
	}
	return files
}

// shown returns a file from its top, as far as calls showed it before any changed it. read
// is true even if its text cannot be told from other output. late is as in session.Input.
func shown(calls []toolcall.Call, file string) (text string, late, read bool) {
	var lines []string
	changed := false
	for _, c := range calls {
		writes := len(c.Edits) > 0 || slices.ContainsFunc(shell.Parse(c.Command, "."), func(c shell.Command) bool { return len(c.Writes()) > 0 })
		reads := slices.Contains(filesRead(c), file)
		if writes && !reads && strings.Contains(c.Command+strings.Join(c.Paths, " "), path.Base(file)) {
			break
		}
		if changed = changed || writes; !reads {
			continue
		}
		late, read = late || changed, true
		if v := c.View; v != nil && v.Line >= 1 && v.Line <= len(lines)+1 {
			seen := strings.Split(strings.TrimSuffix(v.Text, "\n"), "\n")
			lines = append(lines, seen[min(len(seen), len(lines)+1-v.Line):]...)
		} else if v == nil && lines == nil && printsOneFile.MatchString(c.Command) && len(filesRead(c)) == 1 {
			output := c.Output
			if strings.HasPrefix(c.Command, "nl ") {
				output = lineNumber.ReplaceAllString(output, "")
			}
			lines = strings.Split(strings.TrimSuffix(output, "\n"), "\n")
		}
	}
	return strings.Join(lines, "\n"), late, read
}
