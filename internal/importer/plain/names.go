package plain

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Names is a set of identifiers.
type Names map[string]bool

// NamesIn returns every name in a text.
func NamesIn(text string) Names {
	names := Names{}
	for _, word := range Words(text) {
		names[word] = true
	}
	return names
}

// Without returns the names that other lacks.
func (n Names) Without(other Names) Names {
	rest := Names{}
	for name := range n {
		if !other[name] {
			rest[name] = true
		}
	}
	return rest
}

// Meets reports whether the sets share a name.
func (n Names) Meets(other Names) bool {
	for name := range n {
		if other[name] {
			return true
		}
	}
	return false
}

var codeExtensions = strings.Fields(".c .cc .cjs .cpp .cs .cts .dart .ex .go .h .hpp .java .js .jsx .kt .lua .mjs .mts .php .py .rb .rs .scala .sh .svelte .swift .ts .tsx .vue .zig")

// IsCode reports whether a file holds a program's source.
func IsCode(name string) bool { return slices.Contains(codeExtensions, path.Ext(name)) }

var (
	// declaration matches, in most languages, a declaration at the top of a file, or a method.
	declaration = regexp.MustCompile(`(?m)^(?:(?:[a-z]+(?:\(\w+\))? )*(?:func|function\*?|def|class|type|interface|const|let|var|enum|struct|fn|fun|trait|mod) +(?:\([^)]*\) *)?(\w+)` +
		`|[ \t]+(?:async |pub )*(?:def|fn|fun) (\w+)|[ \t]+(?:public|protected|static) [^=(\n]*?(\w+)\(|([A-Za-z_]\w*)(?::[^=\n]+)? = )`)
	// member matches a field of a type, a method without a keyword, or a name in one of Go's blocks.
	member = regexp.MustCompile(`(?m)^(?:[ \t]+(?:readonly |pub )?(\w+)\??: [^=\n]*[^,\s]\r?$|\t([A-Z]\w*)(?:[ (]|$)|\t(\w+) += |(?:\t| {2,4})(?:async )?(\w+)\(.*\).* \{)`)
	// local matches a variable of a function. Without a keyword, only Python and Ruby declare one by assigning to it.
	local    = regexp.MustCompile(`(?m)^[ \t]+(?:(?:const|let|var|val)(?: mut)? (\w+)|(\w+) := )`)
	assigned = regexp.MustCompile(`(?m)^[ \t]+(\w+) = `)
	// fetched matches a name that is called or selected, and so may not be the variable.
	fetched = regexp.MustCompile(`\.(\w+)|(\w+)\(`)
)

// Declared returns the names that a source file declares, its types' members aside.
func Declared(text string) Names { return captured(declaration, text) }

// Members returns the names of the fields and the like that a source file declares.
func Members(text string) Names {
	return captured(member, text).Without(NamesIn("if for while switch catch else try return"))
}

// Locals returns the names that stand only for variables of a source file's functions.
func Locals(name, text string) Names {
	names := captured(local, text)
	if extension := path.Ext(name); extension == ".py" || extension == ".rb" {
		names = captured(assigned, text)
	}
	return names.Without(captured(fetched, text)).Without(Parse(text).Imported())
}

func captured(pattern *regexp.Regexp, text string) Names {
	const shortest = 3
	names := Names{}
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		if name := strings.Join(match[1:], ""); len(name) >= shortest {
			names[name] = true
		}
	}
	return names
}
