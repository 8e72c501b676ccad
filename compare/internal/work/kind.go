package work

import (
	"path"
	"strings"

	"replaybench/internal/check"
)

// A Role says what some text is for.
type Role int

// The roles, from the one that says most about a turn.
const (
	Code Role = iota
	Test
	Doc
	Comment
	// Lock is a file that a package manager writes.
	Lock
)

// tier groups the roles that are graded together.
func (r Role) tier() Role {
	if r == Doc {
		return Test
	}
	return r
}

func roleOf(file string) Role {
	name := strings.ToLower(path.Base(file))
	switch name {
	case "go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml":
		return Lock
	case "readme", "changelog", "license", "notice", "readme.txt", "changelog.txt", "license.txt":
		return Doc
	}
	ext := path.Ext(name)
	switch {
	case ext == ".lock" || ext == ".lockb":
		return Lock
	case check.IsTestFile(file):
		return Test
	case isProse(ext), strings.HasPrefix(file, "docs/"), strings.HasPrefix(file, "doc/"):
		return Doc
	}
	return Code
}

func isProse(ext string) bool {
	return ext == ".md" || ext == ".mdx" || ext == ".markdown" || ext == ".rst" || ext == ".adoc"
}

// A syntax is the little of a language that tells layout from content.
type syntax struct {
	// comment starts a comment that ends with its line.
	comment string
	// indented is set where indentation has meaning.
	indented bool
	// loose is set where formatters swap quotes, and add or drop semicolons.
	loose bool
	// prose has no string literals.
	prose bool
}

func syntaxOf(file string) syntax {
	name := strings.ToLower(path.Base(file))
	switch ext := path.Ext(name); ext {
	case ".go", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".scss", ".css":
		return syntax{comment: "//", loose: true}
	case ".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".java", ".kt", ".kts", ".scala", ".swift", ".rs", ".zig", ".dart",
		".php", ".proto", ".mod":
		return syntax{comment: "//"}
	case ".py", ".pyi", ".yaml", ".yml":
		return syntax{comment: "#", indented: true, loose: true}
	case ".sh", ".bash", ".zsh", ".rb", ".pl", ".r", ".ex", ".exs", ".toml", ".tf", ".mk", ".cmake", ".ps1", ".gitignore":
		return syntax{comment: "#"}
	case ".sql", ".lua", ".hs":
		return syntax{comment: "--"}
	default:
		if name == "makefile" || name == "dockerfile" {
			return syntax{comment: "#"}
		}
		return syntax{prose: isProse(ext) || ext == ".txt"}
	}
}
