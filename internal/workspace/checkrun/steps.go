package checkrun

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// stepFunction is the shell function that tells us a command's exit code.
const stepFunction = "__replaybench_step"

// markSteps returns script with a call of stepFunction after each command whose failure
// fails the check, and those commands by number. It adds no line, and leaves a script
// of one command as it is.
//
// "set -e" would not do: it misses "a && b", and stops at a test that is excused.
func markSteps(script string) (marked string, commands []string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil && strings.Contains(strings.TrimSpace(script), "\n") {
		return "", nil, fmt.Errorf("it is not a shell script: %w; mend it, or move it to a file and run that", err)
	}
	m := marker{script: script, functions: []string{".", "source", "eval"}}
	if err == nil {
		m.list(file.Stmts, false)
	}
	if len(m.commands) < 2 {
		return script, nil, nil
	}
	slices.SortStableFunc(m.insertions, func(a, b insertion) int { return int(a.offset) - int(b.offset) })
	var out strings.Builder
	var done uint
	for _, in := range m.insertions {
		out.WriteString(script[done:in.offset] + in.text)
		done = in.offset
	}
	return out.String() + script[done:], m.commands, nil
}

type marker struct {
	script     string
	commands   []string
	insertions []insertion
	functions  []string // commands that run in the shell itself
	lenient    bool     // after "set +e"
}

type insertion struct {
	offset uint
	text   string
}

var (
	readsStatus = regexp.MustCompile(`\$\{?(\?|PIPESTATUS)`)
	setsErrexit = regexp.MustCompile(`^set\s+([+-])(?:[a-z]*e|o errexit)`)
)

// list marks a list of commands. It leaves out those whose failure the script deals with.
func (m *marker) list(list []*syntax.Stmt, inLoop bool) {
	for i, s := range list {
		if set := setsErrexit.FindStringSubmatch(m.text(s)); set != nil {
			m.lenient = set[1] == "+"
		}
		if function, ok := s.Cmd.(*syntax.FuncDecl); ok && function.Name != nil {
			m.functions = append(m.functions, function.Name.Value)
			continue
		}
		switch {
		case m.lenient, s.Background, s.Coprocess:
		case i+1 < len(list) && m.asksForStatus(list[i+1]):
		case inLoop && asAnd(s) != nil: // as in "curl ... && break"
		default:
			m.command(s, inLoop, i+1 < len(list) && readsStatus.MatchString(m.text(list[i+1])))
		}
	}
}

// asksForStatus reports whether s reads the exit code of the command before it.
func (m *marker) asksForStatus(s *syntax.Stmt) bool {
	switch c := s.Cmd.(type) {
	case *syntax.IfClause:
		return len(c.Cond) > 0 && m.asksForStatus(c.Cond[0])
	case *syntax.BinaryCmd:
		return m.asksForStatus(c.X)
	case *syntax.CaseClause:
		return readsStatus.MatchString(m.text(c.Word))
	case *syntax.CallExpr:
		// To print it is not to deal with it.
		if len(c.Args) > 0 && slices.Contains([]string{"echo", "printf", "trap"}, c.Args[0].Lit()) && !slices.ContainsFunc(s.Redirs, toFile) && !strings.Contains(m.text(s), "PIPESTATUS") {
			return false
		}
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.DeclClause:
	default:
		return false
	}
	return readsStatus.MatchString(m.text(s))
}

func toFile(r *syntax.Redirect) bool { return r.Op != syntax.DplOut }

// command marks one command. With keepCode, the next still finds its exit code in $?.
func (m *marker) command(s *syntax.Stmt, inLoop, keepCode bool) {
	if and := asAnd(s); and != nil {
		m.command(and.X, inLoop, keepCode)
		m.command(and.Y, inLoop, keepCode)
		return
	}
	m.insertions = append(m.insertions, insertion{s.Pos().Offset(), "{ "})
	if !s.Negated {
		m.inside(s.Cmd, inLoop)
	}
	code := `"$?"`
	if keepCode {
		code = `"$?" "$?"`
	}
	after := fmt.Sprintf("; %s %d %s; }", stepFunction, len(m.commands), code)
	if m.isProgram(s) {
		after = " && :" + after // Under the script's own "set -e", our function decides.
	}
	end := lineEnd(s)
	m.insertions = append(m.insertions, insertion{end, after})
	m.commands = append(m.commands, m.script[s.Pos().Offset():end])
}

// inside marks the bodies of a compound command, and not its conditions.
func (m *marker) inside(command syntax.Command, inLoop bool) {
	switch c := command.(type) {
	case *syntax.Block:
		m.list(c.Stmts, inLoop)
	case *syntax.Subshell:
		// What it sets ends with it.
		lenient := m.lenient
		m.list(c.Stmts, false)
		m.lenient = lenient
	case *syntax.ForClause:
		m.list(c.Do, true)
	case *syntax.WhileClause:
		m.list(c.Do, true)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			m.list(c.Then, inLoop)
		}
	case *syntax.CaseClause:
		for _, item := range c.Items {
			m.list(item.Stmts, inLoop)
		}
	}
}

// isProgram reports whether s runs no further commands in this shell, to which "set -e" must still apply.
func (m *marker) isProgram(s *syntax.Stmt) bool {
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		return len(c.Args) > 0 && !slices.Contains(m.functions, c.Args[0].Lit())
	case *syntax.BinaryCmd:
		return m.isProgram(c.X) && m.isProgram(c.Y)
	}
	return false
}

func (m *marker) text(node syntax.Node) string {
	return m.script[node.Pos().Offset():node.End().Offset()]
}

func asAnd(s *syntax.Stmt) *syntax.BinaryCmd {
	if c, ok := s.Cmd.(*syntax.BinaryCmd); ok && c.Op == syntax.AndStmt {
		return c
	}
	return nil
}

// lineEnd returns where a command ends, before its semicolon or the body of its here-document.
func lineEnd(s *syntax.Stmt) (end uint) {
	switch c := s.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		end = lineEnd(c.Y)
	case *syntax.TimeClause:
		if end = c.End().Offset(); c.Stmt != nil {
			end = lineEnd(c.Stmt)
		}
	default:
		end = c.End().Offset()
	}
	for _, redirect := range s.Redirs {
		end = max(end, redirect.Word.End().Offset())
	}
	return end
}
