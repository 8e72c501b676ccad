package rebuild

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/importer/history"
	"replaybench/internal/importer/plain"
)

// An imported is what a file takes from a module of its own project.
type imported struct {
	module string
	// files are those that the module may be. For Go it is one folder.
	files, names []string
}

var (
	scriptImport = regexp.MustCompile(`(?m)^(?:import|(?:import|export)\b[\w\s,*]*?(?:\{([^}]*)\})?\s*from)\s*['"](\.\.?/[^'"?]+)['"]`)
	pythonImport = regexp.MustCompile(`(?m)^from (\.*)([\w.]+) import (\([^)]*\)|.*)`)
	goImport     = regexp.MustCompile(`(?m)^(?:import)?\s+(?:[\w.]+ )?"([^"\s]+)"\r?$`)
	goModule     = regexp.MustCompile(`(?m)^module\s+(\S+)`)
	// notNames matches the parts of a list of imports that the module need not hold.
	notNames = regexp.MustCompile(`(?m)\bas\s+\w+|\b(?:type|default)\s|(?://|#).*$|/\*(?s:.*?)\*/`)
	// passesAll matches a module that may hand on names which it does not spell out.
	passesAll = regexp.MustCompile(`export (?:type )?\*|from \S+ import \*|module\.exports|__getattr__`)
)

// importsOf returns what a JavaScript, TypeScript, Python or Go file takes from its project.
func importsOf(tree *history.Tree, name string) (imports []imported) {
	text, dir := textOf(tree.File(name)), path.Dir(name)
	names := func(list string) []string { return plain.Words(notNames.ReplaceAllString(list, " ")) }
	switch path.Ext(name) {
	case ".js", ".jsx", ".mjs", ".ts", ".tsx", ".mts", ".vue", ".svelte":
		for _, match := range scriptImport.FindAllStringSubmatch(text, -1) {
			i, target := imported{module: match[2]}, path.Join(dir, match[2])
			if plain.IsCode(target) {
				target = strings.TrimSuffix(target, path.Ext(target))
			}
			for ending := range strings.FieldsSeq(".ts .tsx .d.ts .mts .cts .js .jsx .mjs .cjs .vue .svelte .json") {
				i.files = append(i.files, target+ending, target+"/index"+ending)
			}
			i.files, i.names = append(i.files, target, target+"/package.json"), names(match[1])
			imports = append(imports, i)
		}
	case ".py":
		for _, match := range pythonImport.FindAllStringSubmatch(text, -1) {
			if target := pythonModule(tree, dir, len(match[1]), strings.ReplaceAll(match[2], ".", "/")); target != "" && !tree.HasFolder(target) {
				imports = append(imports, imported{match[1] + match[2], []string{target + ".py", target + ".pyi", target + ".pyx"}, names(match[3])})
			}
		}
	case ".go":
		module := goModule.FindStringSubmatch(textOf(tree.File("go.mod")))
		for _, match := range goImport.FindAllStringSubmatch(text, -1) {
			if module != nil && strings.HasPrefix(match[1], module[1]+"/") && !strings.Contains(textOf(tree.File("go.mod")), match[1]) {
				if folder := match[1][len(module[1])+1:]; !tree.HasFolder(folder) {
					imports = append(imports, imported{module: match[1], files: []string{folder + "/a.go"}})
				}
			}
		}
	}
	return imports
}

// pythonModule returns a module's path without an extension, or "" if it is another project's.
func pythonModule(tree *history.Tree, dir string, dots int, module string) string {
	if dots > 0 {
		return path.Join(dir, strings.Repeat("../", dots-1), module)
	}
	top, _, nested := strings.Cut(module, "/")
	for ; nested; dir = path.Dir(dir) {
		for _, root := range []string{dir, path.Join(dir, "src")} {
			if tree.File(path.Join(root, top, "__init__.py")) != nil && tree.File(path.Join(root, "__init__.py")) == nil {
				return path.Join(root, module)
			}
		}
		nested = dir != "."
	}
	return ""
}

// lacking returns what a tree lacks of an import, or "". A file that git ignores may be built.
func (i imported) lacking(tree *history.Tree) string {
	var text strings.Builder
	found := false
	for _, name := range i.files {
		if file := tree.File(name); file != nil {
			found = true
			text.WriteString(textOf(file) + "\n")
		}
	}
	if !found {
		if slices.ContainsFunc(i.files, func(name string) bool { return strings.HasPrefix(name, "../") || tree.Ignores(name) }) {
			return ""
		}
		return i.module
	}
	has := plain.NamesIn(text.String())
	if at := slices.IndexFunc(i.names, func(name string) bool { return !has[name] }); at >= 0 && !passesAll.MatchString(text.String()) {
		return i.names[at] + " of " + i.module
	}
	return ""
}

func lacks(tree *history.Tree, name string) (missing []string) {
	for _, i := range importsOf(tree, name) {
		if what := i.lacking(tree); what != "" {
			missing = append(missing, what)
		}
	}
	return missing
}

// brokenImport says which import of a result that no commit confirms leads nowhere, or returns "".
// One that is broken in a commit too is none of the importer's doing.
func (b *builder) brokenImport(s Segment) string {
	if !s.Final.Known() || s.Final.Trust == trust(true) {
		return ""
	}
	base := b.history.Tree(s.Start.Commit)
	for _, c := range base.Changes(s.Final.Tree) {
		for _, what := range lacks(s.Final.Tree, c.Path) {
			if !slices.Contains(lacks(base, c.Path), what) && !slices.Contains(lacks(b.history.Tree(s.ResultCommit), c.Path), what) {
				return fmt.Sprintf("%s imports %s, which neither its log nor its commits hold", c.Path, what)
			}
		}
	}
	return ""
}
