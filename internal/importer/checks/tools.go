package checks

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

func goCommand(verb string, args []string) bare {
	args, _ = cut(args, "-args")
	b := bare{family: "go", words: slices.Concat([]string{"go", verb}, kept(args, []string{"-short"}, "-tags"))}
	for i, arg := range args {
		if (arg == "." || strings.HasPrefix(arg, "./")) && isInside(arg) && (i == 0 || !takesPath.MatchString(args[i-1])) {
			// Files cannot be named beside packages.
			if strings.HasSuffix(arg, ".go") {
				arg = arg[:strings.LastIndexByte(arg, '/')]
			}
			b.targets = append(b.targets, strings.TrimSuffix(arg, "/"))
		}
	}
	if verb != "test" {
		// With one package, a build would leave its program in the tree.
		b.rank, b.targets = builds, []string{"./..."}
	} else if len(b.targets) == 0 {
		b.targets = []string{"."}
	}
	return b
}

var takesPath = regexp.MustCompile(`^--?(?:o|C|exec|toolexec|run|space|coverpkg|\w*profile|overlay|modfile|ignore|deselect|rootdir|c|cov)$`)

func testPaths(args []string) (paths []string) {
	for i, arg := range args {
		file, _, _ := strings.Cut(arg, "::")
		looksLikePath := strings.Contains(file, "/") || strings.HasSuffix(file, ".py") || file == "tests" || file == "test"
		if looksLikePath && isInside(file) && (i == 0 || !takesPath.MatchString(args[i-1])) {
			paths = append(paths, path.Clean(file))
		}
	}
	return paths
}

func isInside(name string) bool {
	return plainWord.MatchString(name) && !slices.Contains(strings.Split(name, "/"), "..")
}

func cargoCommand(args []string) bare {
	args, _ = cut(args, "--")
	options := kept(args, []string{"--workspace", "--all-features", "--lib"}, "-p", "--package", "--features")
	switch {
	case len(args) == 0:
	case args[0] == "test" || args[0] == "nextest":
		return bare{family: "rust", words: slices.Concat([]string{"cargo", "test"}, options)}
	case args[0] == "build" || args[0] == "check":
		return bare{family: "rust", rank: builds, words: slices.Concat([]string{"cargo", "check"}, options)}
	}
	return bare{}
}

// taskCommand keeps one task whose name says that it tests or builds.
func taskCommand(program string, args []string) bare {
	args, _ = cut(args, "--")
	b := bare{family: "node", words: slices.Concat([]string{program}, kept(args, nil, "--filter", "--workspace", "--prefix", "-C"))}
	names := slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return arg == "run" || strings.HasPrefix(arg, "-") || strings.Contains(arg, "=") || slices.Contains(b.words, arg)
	})
	isRunner := slices.Contains([]string{"make", "just", "task", "mise"}, program)
	if isRunner {
		b.family, b.rank = "task", wrapped
	}
	if program == "make" && len(names) == 0 {
		b.rank = builds
		return b
	}
	if program != "make" {
		names = names[:min(1, len(names))]
	}
	at := slices.IndexFunc(names, testTask.MatchString)
	if at < 0 {
		at, b.rank = slices.IndexFunc(names, buildTask.MatchString), builds
	}
	if at < 0 {
		return bare{}
	}
	if program == "mise" || !isRunner && (names[at] != "test" || slices.Contains(args, "run") && program == "bun") {
		b.words = append(b.words, "run")
	}
	b.words = append(b.words, names[at])
	return b
}

// kept returns those of args that are one of the switches, or one of the options
// with a plain value.
func kept(args, switches []string, options ...string) (words []string) {
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if slices.Contains(switches, arg) {
			words = append(words, arg)
		} else if slices.Contains(options, name) && isInside(value) {
			words = append(words, name, value)
		}
	}
	return words
}

func cut(args []string, separator string) (before, after []string) {
	if at := slices.Index(args, separator); at >= 0 {
		return args[:at], args[at+1:]
	}
	return args, nil
}
