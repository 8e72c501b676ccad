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

// bunPaths returns the files and folders that "bun test" is given. They stay as they
// were spelled, since Bun takes one without "./" as a part of a path.
func bunPaths(args []string) (paths []string) {
	for i, arg := range args {
		isValue := i > 0 && slices.Contains([]string{"-t", "--test-name-pattern", "--preload", "--coverage-dir", "--reporter-outfile"}, args[i-1])
		if strings.ContainsAny(arg, "/.") && isInside(arg) && !isValue {
			paths = append(paths, arg)
		}
	}
	return paths
}

// mavenCommand keeps the phase that tests, and the modules that it was run on.
func mavenCommand(program string, args []string) bare {
	has := func(words ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, strings.TrimSuffix(arg, "=true")) })
	}
	if !has("test", "verify", "package", "install") || has("-DskipTests", "-Dmaven.test.skip", "-f", "--file") {
		return bare{}
	}
	b := bare{family: "java", words: []string{javaProgram(program), "test"}}
	if has("verify") {
		b.words[1] = "verify"
	}
	for i, arg := range args[:len(args)-1] {
		// No module is installed in a check's home, so those that one needs are built with it.
		if modules := args[i+1]; (arg == "-pl" || arg == "--projects") && isInside(strings.TrimPrefix(modules, ":")) {
			b.words = append(b.words, "-pl", modules, "-am")
		}
	}
	return b
}

var gradleTask = regexp.MustCompile(`^((?::?[\w.][\w.-]*)?(?::[\w.-]+)*:)?(test|check|build)$`)

// gradleCommand keeps the tasks that test. Of a build, that is its tests.
func gradleCommand(program string, args []string) bare {
	var tasks []string
	for i, arg := range args {
		task := gradleTask.FindStringSubmatch(arg)
		switch {
		case arg == "-p" || arg == "--project-dir":
			return bare{}
		case task == nil || i > 0 && args[i-1] == "--tests":
		case i > 0 && (args[i-1] == "-x" || args[i-1] == "--exclude-task"):
			return bare{}
		default:
			tasks = append(tasks, task[1]+strings.Replace(task[2], "build", "test", 1))
		}
	}
	if tasks == nil {
		return bare{}
	}
	return bare{family: "java", words: slices.Concat([]string{javaProgram(program)}, sortedSet(tasks))}
}

// javaProgram returns how Maven, Gradle or a project's wrapper of one is called.
func javaProgram(name string) string {
	if strings.HasSuffix(name, "w") {
		return "./" + name
	}
	return name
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
