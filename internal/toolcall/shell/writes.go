package shell

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// A Write is a change that a command makes to files, named as in the command.
type Write struct {
	Path Word
	// At most one of Change, Removes, MovesTo and Restores is set. With none, what
	// becomes of the file cannot be told.
	Change  func(old string) string
	Removes bool
	MovesTo string
	// Restores says that git takes back the changes that are not staged. It is also Perhaps.
	Restores bool
	// CopyOf is the file that the content comes from, if any.
	CopyOf string
	// Perhaps marks a tool that often changes nothing, such as a generator.
	Perhaps bool
	// KeepsText marks a change of only the mode or the time.
	KeepsText bool
	// Guessed marks a Path that was only picked out of a script's text.
	Guessed bool
	// Formats marks a formatter, which is also Perhaps.
	Formats bool
	// Installs marks a package manager, which is also Perhaps.
	Installs bool
}

var (
	formatter = regexp.MustCompile(`^(?:pnpm )?(?:(?:gofmt|gofumpt|goimports|prettier|shfmt|biome) .*-(?:w|-write)\b|black |isort |rustfmt |.* --fix\b|` +
		`(?:go|cargo|ruff|golangci-lint|deno|terraform|make|just|task|mise|npm|pnpm|yarn|bun)(?: run)? (?:fmt|format)|` +
		`(?:make|just|task|mise|npm|pnpm|yarn|bun)(?: run)? (?:\w+[:_-])?fix\b|pre-commit run|lint-staged|dprint fmt|clang-format .*-i\b)`)
	generator = regexp.MustCompile(`^(?:go generate|buf generate|protoc |sqlc |patch |git apply|(?:make|just|task|mise|npm|pnpm|yarn|bun)(?: run)? \S*(?:gen|update|tidy))|\s--?update|` +
		`\b(?:makemigrations|alembic revision|prisma (?:generate|migrate dev)|drizzle-kit generate|(?:rails|ng|nest) g(?:enerate)?|shadcn\S* add|insta accept)\b|` +
		`\b(?:jest|vitest)\b.* -u\b`)
	installer = regexp.MustCompile(`^(?:go (?:get|mod|work)|(?:npm|pnpm|yarn|bun) (?:i|install|add|remove|uninstall|update|up)|(?:cargo|uv|poetry) (?:add|remove|update|lock|sync|build))\b`)
	inline    = regexp.MustCompile(`^(?:python[\d.]*|node|ruby|perl)$`)
	saves     = regexp.MustCompile(`write_text|write_bytes|writeFile|File\.write|open\([^)\n]*['"][wa]b?['"]`)
	fileName  = regexp.MustCompile(`['"]([\w./-]*\w\.[A-Za-z]\w{0,9})['"]`)
)

const manifests = "**/{go.mod,go.sum,go.work,go.work.sum,package.json,package-lock.json,pnpm-lock.yaml,yarn.lock,bun.lock,Cargo.toml,Cargo.lock,pyproject.toml,uv.lock,poetry.lock}"

// Writes returns what the command does to files.
func (c Command) Writes() (writes []Write) {
	if c.Output != nil {
		writes = append(writes, c.redirected())
	}
	args, program := c.Args[min(1, len(c.Args)):], c.Program()
	if verb, rest := c.git(); verb == "rm" && !slices.Contains(c.Texts(), "--cached") || verb == "mv" {
		args, program = rest, verb
	} else if restored, ok := c.restored(); ok {
		return append(writes, restored...)
	}
	files := operands(args)
	line := c.Launched().line()
	switch {
	case program == "rm":
		return append(writes, each(files, Write{Removes: true})...)
	case program == "mv" && len(files) == 2 && files[0].Exact && files[1].Exact && !strings.HasSuffix(files[1].Text, "/"):
		return append(writes, Write{Path: files[0], MovesTo: files[1].Text})
	case program == "chmod", program == "touch":
		return append(writes, each(files, Write{KeepsText: true})...)
	case program == "tee" && c.Input != nil && c.Input.Exact:
		return append(writes, each(files, Write{Change: writing(c.Input.Text, has(args, "-a", "--append"))})...)
	case program == "mv", program == "tee":
		return append(writes, each(files, Write{})...)
	case (program == "cp" || program == "ln") && len(files) > 1:
		return append(writes, Write{Path: files[len(files)-1], CopyOf: files[0].Text})
	case program == "sed" || program == "gsed":
		return append(writes, sedWrites(args)...)
	case program == "perl" && len(files) > 1 && slices.ContainsFunc(args, func(w Word) bool { return InPlace.MatchString(w.Text) }):
		return append(writes, each(files[1:], Write{})...)
	case inline.MatchString(program):
		if saved := c.scripted(line); saved != nil {
			return append(writes, saved...)
		}
	}
	switch {
	case formatter.MatchString(line):
		return append(writes, Write{Path: Word{Text: "**"}, Perhaps: true, Formats: true})
	case installer.MatchString(line):
		return append(writes, Write{Path: Word{Text: manifests}, Perhaps: true, Installs: true})
	case generator.MatchString(line):
		return append(writes, Write{Path: Word{Text: "**"}, Perhaps: true})
	}
	return writes
}

// redirected knows the content where cat, echo or printf is given all of it.
func (c Command) redirected() Write {
	write := Write{Path: *c.Output}
	if slices.ContainsFunc(c.Args, func(w Word) bool { return !w.Exact }) {
		return write
	}
	var text string
	switch args := c.Texts(); {
	case c.Program() == "cat" && len(args) == 1 && c.Input != nil && c.Input.Exact:
		text = c.Input.Text
	case c.Program() == "echo" && !strings.Contains(strings.Join(args, ""), `\`) && (len(args) == 1 || !strings.HasPrefix(args[1], "-")):
		text = strings.Join(args[1:], " ") + "\n"
	case c.Program() == "printf" && len(args) > 1:
		var used int
		var err error
		if text, used, err = expand.Format(nil, args[1], args[2:]); err != nil || used != len(args)-2 {
			return write
		}
	default:
		return write
	}
	write.Change = writing(text, c.Appends)
	return write
}

func writing(text string, appends bool) func(old string) string {
	return func(old string) string {
		if appends {
			return old + text
		}
		return text
	}
}

// Script returns the program that sed or an interpreter is given to edit files in place, or ""
// if there is none or the shell fills in a part.
func (c Command) Script() string {
	if program := c.Program(); c.Output != nil || program != "sed" && program != "gsed" && !inline.MatchString(program) {
		return ""
	}
	var script strings.Builder
	for _, word := range append(slices.Clip(c.Args), *cmp.Or(c.Input, &Word{Exact: true})) {
		if !word.Exact {
			return ""
		}
		script.WriteString(word.Text + "\n")
	}
	return script.String()
}

// scripted guesses from a script's text which files it saves.
func (c Command) scripted(script string) (writes []Write) {
	if c.Input != nil {
		script += c.Input.Text
	}
	if !saves.MatchString(script) {
		return nil
	}
	for _, name := range fileName.FindAllStringSubmatch(script, -1) {
		writes = append(writes, Write{Path: Word{Text: path.Clean(name[1]), Exact: true}, Guessed: true})
	}
	return append(writes, Write{Path: Word{Text: "**"}, Perhaps: true})
}

func operands(args []Word) []Word {
	return slices.DeleteFunc(slices.Clone(args), func(w Word) bool { return w.Text == "" || w.Text[0] == '-' })
}

func each(files []Word, like Write) (writes []Write) {
	for _, like.Path = range files {
		writes = append(writes, like)
	}
	return writes
}
