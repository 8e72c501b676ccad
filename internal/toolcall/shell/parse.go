// Package shell reads the shell commands that a session recorded. It never runs
// one.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A Word is an argument. Unless it is Exact, Text is a pattern for it, in which
// ** stands for whatever the shell would have filled in.
type Word struct {
	Text  string
	Exact bool
	// Source is the word without its quotes, and with its expansions as written.
	Source string
}

// A Command is one program's run in a script, without its variables and without
// wrappers such as timeout.
type Command struct {
	Args []Word
	// Dir is the working directory, or "" if that cannot be told.
	Dir string
	// Certain says that the command ran exactly once if the script succeeded.
	Certain bool
	// Piped says that the command reads the output of another.
	Piped bool
	// Input is the here-document, if there is one.
	Input *Word
	// Output is the file that stdout goes to, if any.
	Output  *Word
	Appends bool
}

// Parse returns the commands of a script that starts in dir, in order. A script
// that is not valid Bash has none.
func Parse(script, dir string) []Command {
	p := parser{dir: dir, piped: map[*syntax.Stmt]bool{}}
	p.script(script, true)
	return p.commands
}

// Texts returns the text of each argument.
func (c Command) Texts() []string {
	texts := make([]string, len(c.Args))
	for i, word := range c.Args {
		texts[i] = word.Text
	}
	return texts
}

// Program returns the program's name without its folder.
func (c Command) Program() string {
	if len(c.Args) == 0 {
		return ""
	}
	return path.Base(c.Args[0].Text)
}

type parser struct {
	dir      string
	commands []Command
	// piped holds the statements that read the output of another.
	piped map[*syntax.Stmt]bool
}

func (p *parser) script(text string, certain bool) {
	if file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(text), ""); err == nil {
		p.statements(file.Stmts, certain)
	}
}

func (p *parser) statements(list []*syntax.Stmt, certain bool) {
	for _, s := range list {
		p.statement(s, certain)
	}
}

func (p *parser) statement(s *syntax.Stmt, certain bool) {
	switch node := s.Cmd.(type) {
	case *syntax.CallExpr:
		p.call(node.Args, s, certain)
		return
	case *syntax.BinaryCmd:
		p.piped[node.Y] = node.Op == syntax.Pipe || node.Op == syntax.PipeAll
		p.statement(node.X, certain)
		p.statement(node.Y, certain && node.Op != syntax.OrStmt)
	case *syntax.Block:
		p.statements(node.Stmts, certain)
	case *syntax.Subshell:
		outer := p.dir
		p.statements(node.Stmts, certain)
		p.dir = outer
	case *syntax.TimeClause:
		if node.Stmt != nil {
			p.statement(node.Stmt, certain)
		}
	case *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause, *syntax.CaseClause:
		syntax.Walk(node, func(inner syntax.Node) bool {
			statement, found := inner.(*syntax.Stmt)
			if found {
				p.statement(statement, false)
			}
			return !found
		})
	}
	if len(s.Redirs) > 0 {
		p.call(nil, s, false)
	}
}

func (p *parser) call(args []*syntax.Word, s *syntax.Stmt, certain bool) {
	c := Command{Dir: p.dir, Certain: certain, Piped: p.piped[s]}
	for _, arg := range args {
		c.Args = append(c.Args, wordOf(arg))
	}
	c.unwrap()
	for _, r := range s.Redirs {
		c.redirect(r)
	}
	switch program := c.Program(); {
	case program == "cd" || program == "pushd" || program == "popd":
		p.dir = ""
		if len(c.Args) == 2 && c.Args[1].Exact && c.Args[1].Text != "-" {
			p.dir = Resolve(c.Dir, c.Args[1].Text)
		}
	case slices.Contains([]string{"sh", "bash", "zsh"}, program) && len(c.Args) == 3 && strings.HasSuffix(c.Args[1].Text, "c"):
		p.script(c.Args[2].Text, certain && c.Args[2].Exact)
		p.dir = c.Dir
	default:
		p.commands = append(p.commands, c)
	}
}

// Resolve returns the clean path that name has in dir, or "" if that cannot be told.
func Resolve(dir, name string) string {
	switch {
	case strings.HasPrefix(name, "/"):
		return path.Clean(name)
	case dir == "" || strings.HasPrefix(name, "~"):
		return ""
	}
	return path.Join(dir, name)
}

func (c *Command) redirect(r *syntax.Redirect) {
	switch r.Op {
	case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
		if r.N == nil || r.N.Value == "1" {
			c.Output, c.Appends = new(wordOf(r.Word)), r.Op == syntax.AppOut || r.Op == syntax.AppAll
		}
	case syntax.Hdoc, syntax.DashHdoc:
		c.Input = &Word{Exact: r.Op == syntax.Hdoc}
		if r.Hdoc == nil {
			return
		}
		c.Input.Text = r.Hdoc.Lit()
		quoted := r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)
		if c.Input.Text == "" || !quoted && strings.Contains(c.Input.Text, `\`) {
			c.Input.Exact = false
		}
	}
}

func wordOf(w *syntax.Word) Word {
	word := Word{Exact: true}
	var add func(parts []syntax.WordPart, quoted bool)
	add = func(parts []syntax.WordPart, quoted bool) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				word.Text, word.Source = word.Text+unescape(part.Value, quoted), word.Source+part.Value
				word.Exact = word.Exact && (quoted || !strings.ContainsAny(part.Value, "*?[{"))
			case *syntax.SglQuoted:
				text := part.Value
				if part.Dollar {
					text, _, _ = expand.Format(nil, text, nil)
				}
				word.Text, word.Source = word.Text+text, word.Source+part.Value
			case *syntax.DblQuoted:
				add(part.Parts, true)
			default:
				var source strings.Builder
				_ = syntax.NewPrinter().Print(&source, part) // A Builder does not fail.
				word.Text, word.Source, word.Exact = word.Text+"**", word.Source+source.String(), false
			}
		}
	}
	add(w.Parts, false)
	return word
}

func unescape(text string, quoted bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("\"\\$`", text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
