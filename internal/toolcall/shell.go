package toolcall

import (
	"path"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"replaybench/fixtures/session"
)

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// ofCommand returns what a shell script does, or nothing if that is unclear.
func ofCommand(script, dir string) []Act {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	s := shell{script: script, dir: dir}
	syntax.Walk(file, s.visit)
	return s.acts
}

type shell struct {
	script, dir string
	acts        []Act
	// piped holds the commands that read the output of another.
	piped map[*syntax.Stmt]bool
}

func (s *shell) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			if s.piped == nil {
				s.piped = map[*syntax.Stmt]bool{}
			}
			s.piped[node.Y] = true
		}
	case *syntax.Stmt:
		if call, ok := node.Cmd.(*syntax.CallExpr); ok {
			s.statement(node, call)
			return false
		}
	}
	return true
}

func (s *shell) statement(stmt *syntax.Stmt, call *syntax.CallExpr) {
	argv := make([]string, len(call.Args))
	for i, word := range call.Args {
		argv[i] = s.text(word.Parts)
	}
	argv = unwrapped(argv)
	if len(argv) == 0 {
		return
	}
	switch name := path.Base(argv[0]); {
	case name == "cd" && len(argv) == 2:
		s.dir = s.resolve(argv[1])
	case (name == "bash" || name == "sh" || name == "zsh") && len(argv) == 3 && (argv[1] == "-c" || argv[1] == "-lc"):
		s.acts = append(s.acts, ofCommand(argv[2], s.dir)...)
	default:
		for _, act := range ofProgram(name, argv[1:]) {
			if act.onFile() {
				act.Target = s.resolve(act.Target)
			} else if s.piped[stmt] && !act.Tests {
				continue // a filter of what came before
			}
			s.acts = append(s.acts, act)
		}
		s.redirects(stmt, name)
	}
}

// redirects notes the files that are written, but not a program's saved output.
func (s *shell) redirects(stmt *syntax.Stmt, program string) {
	if program != "echo" && program != "printf" && program != "cat" && program != "sed" && program != "awk" {
		return
	}
	for _, r := range stmt.Redirs {
		if (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && r.N == nil {
			if file := s.text(r.Word.Parts); !strings.HasPrefix(file, "/dev/") {
				s.acts = append(s.acts, Act{Kind: session.ActionEdit, Target: s.resolve(file)})
			}
		}
	}
}

func (s *shell) resolve(file string) string {
	if file = Clean(file); s.dir == "" || IsAbs(file) {
		return file
	}
	return path.Join(Clean(s.dir), file)
}

// text returns a word without its quotes, and with its expansions as written.
func (s *shell) text(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(s.text(part.Parts))
		default:
			end := min(part.End().Offset(), uint(len(s.script)))
			text.WriteString(s.script[min(part.Pos().Offset(), end):end])
		}
	}
	return text.String()
}
