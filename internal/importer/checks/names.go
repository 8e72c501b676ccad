package checks

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/check"
	"replaybench/internal/git/patch"
)

var (
	identifier  = regexp.MustCompile(`[A-Za-z_]\w*`)
	declaration = regexp.MustCompile(`(?m)^\s*(?:export |pub(?:\(\w+\))? |default |async |public |static )*(?:def|class|function|fn|struct|enum|trait|type|interface|mod) +([A-Za-z_]\w*)` +
		`|^(?:export |pub )?(?:const|let|var|static) +([A-Za-z_]\w*)|^([A-Za-z_]\w*)(?: *=[^=]|\(\) *\{)`)
	literal = regexp.MustCompile(`"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|` + "`([^`\n]*)`")
	// testStart matches the first line of a test in Go, Python, Rust or JavaScript.
	testStart = regexp.MustCompile(`(?m)^func ((?:Test|Example|Fuzz)\w*)\(|^\s*(?:async )?def (test\w*)\(|#\[(?:\w+::)?test\b.*\]\s*(?:#.*\s*)*(?:async )?fn (\w+)` +
		`|^\s*(?:it|test)\(['"` + "`](.+?)['\"`],")
)

func textOf(f *patch.File) string {
	if f == nil || f.Binary() {
		return ""
	}
	return string(f.Data)
}

// firstGroup returns the one group of a match that is not empty.
func firstGroup(match []string) string { return strings.Join(match[1:], "") }

// inventions returns the names that a solution brought in, and in Go the
// functions whose signature it changed.
func inventions(source []patch.Change) (names, reshaped map[string]bool) {
	before, after := map[string]string{}, map[string]string{}
	for _, c := range source {
		maps.Copy(before, declared(c.Path, c.Old))
		maps.Copy(after, declared(c.Path, c.New))
	}
	names, reshaped = map[string]bool{}, map[string]bool{}
	for key, shape := range after {
		name := key[strings.LastIndexByte(key, '.')+1:]
		if old, existed := before[key]; !existed {
			names[name] = true
		} else if old != shape {
			reshaped[name] = true
		}
	}
	return names, reshaped
}

// declared returns what a file declares, as OWNER.NAME, with its signature.
func declared(name string, f *patch.File) map[string]string {
	names := map[string]string{}
	switch ext := path.Ext(name); {
	case f == nil:
	case ext == ".go":
		file, _ := parser.ParseFile(token.NewFileSet(), name, f.Data, parser.SkipObjectResolution)
		for _, decl := range file.Decls {
			declareGo(names, path.Dir(name), decl)
		}
	case slices.Contains([]string{".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".rs", ".rb", ".sh", ".java", ".kt"}, ext):
		// Tests import a module by its file's name.
		names["."+strings.TrimSuffix(path.Base(name), ext)] = ""
		for _, match := range declaration.FindAllStringSubmatch(textOf(f), -1) {
			names["."+firstGroup(match)] = ""
		}
	}
	return names
}

func declareGo(names map[string]string, pkg string, decl ast.Decl) {
	ast.Inspect(decl, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			names[pkg+fieldTypes(node.Recv)+"."+node.Name.Name] = fieldTypes(node.Type.Params) + "→" + fieldTypes(node.Type.Results)
			return false
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names[pkg+"."+name.Name] = ""
			}
			return false
		case *ast.TypeSpec:
			names[pkg+"."+node.Name.Name] = ""
			ast.Inspect(node.Type, func(member ast.Node) bool {
				field, isField := member.(*ast.Field)
				for i := 0; isField && i < len(field.Names); i++ {
					names[pkg+node.Name.Name+"."+field.Names[i].Name] = types.ExprString(field.Type)
				}
				return !isField
			})
			return false
		}
		return true
	})
}

func fieldTypes(list *ast.FieldList) string {
	var text strings.Builder
	for i := 0; list != nil && i < len(list.List); i++ {
		text.WriteString(strings.Repeat(types.ExprString(list.List[i].Type)+",", max(1, len(list.List[i].Names))))
	}
	return text.String()
}

// addedLines returns the lines of a change's new file that the old one lacks.
func addedLines(c patch.Change) string {
	old := map[string]bool{}
	for line := range strings.Lines(textOf(c.Old)) {
		old[strings.TrimSpace(line)] = true
	}
	var added strings.Builder
	for line := range strings.Lines(textOf(c.New)) {
		if trimmed := strings.TrimSpace(line); !old[trimmed] && !strings.HasPrefix(trimmed, "//") && !strings.HasPrefix(trimmed, "# ") {
			added.WriteString(line)
		}
	}
	return added.String()
}

func literals(text string) (found []string) {
	for _, match := range literal.FindAllStringSubmatch(text, -1) {
		found = append(found, firstGroup(match))
	}
	return found
}

// changedTests returns the text of each test that a change adds or alters, by name.
func changedTests(c patch.Change) map[string]string {
	if !check.IsTestFile(c.Path) && !strings.Contains(textOf(c.New), "test]") {
		return nil
	}
	old, tests := testsIn(textOf(c.Old)), testsIn(textOf(c.New))
	maps.DeleteFunc(tests, func(name, text string) bool { return old[name] == text })
	return tests
}

func testsIn(text string) map[string]string {
	tests := map[string]string{}
	starts := testStart.FindAllStringIndex(text, -1)
	for i, start := range starts {
		body := text[start[0]:]
		if i+1 < len(starts) {
			body = text[start[0]:starts[i+1][0]]
		}
		name := firstGroup(testStart.FindStringSubmatch(body))
		if strings.HasPrefix(body, "func ") {
			body, _, _ = strings.Cut(body, "\n}")
		}
		tests[name] = strings.TrimSpace(body)
	}
	return tests
}
