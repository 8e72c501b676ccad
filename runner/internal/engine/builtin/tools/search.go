package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"replaybench/fixtures/session"
	"replaybench/internal/git/gitignore"
	"replaybench/runner/internal/engine/builtin/chat"
)

const (
	mostMatches  = 200
	longestMatch = 300
)

var grepTool = tool{
	Tool: chat.Tool{
		Name: "grep", Description: "Find the lines that match a regular expression, in the files that git does not ignore.",
		Required: []string{"pattern"},
		Properties: map[string]any{
			"pattern": property("string", "A regular expression in RE2 syntax."),
			"path":    property("string", "The file or folder to search. The default is the whole repository."),
			"glob":    property("string", "Search only the files that match, such as *.go."),
		},
	},
	action: session.ActionSearch, run: (*Kit).grep,
}

var globTool = tool{
	Tool: chat.Tool{
		Name: "glob", Description: "List the files that match a pattern and that git does not ignore.", Required: []string{"pattern"},
		Properties: map[string]any{
			"pattern": property("string", "A pattern such as src/**/*.ts. One without a slash matches names at any depth."),
			"path":    property("string", "The folder to list. The default is the whole repository."),
		},
	},
	action: session.ActionSearch, run: (*Kit).glob,
}

func (k *Kit) grep(ctx context.Context, a args) (string, error) {
	pattern, err := regexp.Compile(a.Pattern)
	if err != nil {
		return "", err
	}
	return k.search(ctx, a.Path, cmp.Or(a.Glob, "*"), func(name string) (matches []string) {
		content, err := k.ReadFile(name)
		if err != nil || isBinary(content) {
			return nil
		}
		number := 0
		for line := range strings.Lines(content) {
			number++
			if line = strings.TrimRight(line, "\r\n"); len(matches) <= mostMatches && pattern.MatchString(line) {
				matches = append(matches, fmt.Sprintf("%s:%d:%s", name, number, line[:min(len(line), longestMatch)]))
			}
		}
		return matches
	})
}

func (k *Kit) glob(ctx context.Context, a args) (string, error) {
	return k.search(ctx, a.Path, k.local(a.Pattern), func(name string) []string { return []string{name} })
}

// search gathers what find says of each file under start that matches glob.
func (k *Kit) search(ctx context.Context, start, glob string, find func(name string) []string) (string, error) {
	start, glob = path.Clean(start), path.Clean(glob)
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	switch {
	case !doublestar.ValidatePattern(glob):
		return "", errors.New("the file pattern is malformed")
	case !fs.ValidPath(start) || !fs.ValidPath(glob):
		return "", errors.New("the path is outside the repository")
	}
	var found []string
	err := k.walk(start, func(name string) error {
		if doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, strings.TrimPrefix(name, start+"/")) {
			found = append(found, find(name)...)
		}
		if len(found) > mostMatches {
			found = append(found[:mostMatches], "[there are more; narrow the search]")
			return fs.SkipAll
		}
		return ctx.Err()
	})
	if err != nil {
		return "", plain(start, err)
	}
	return cmp.Or(strings.Join(found, "\n"), "(no match)"), nil
}

// walk visits the files under start that git would not ignore. In a folder that
// is ignored as a whole, and so was asked for by name, it visits all.
func (k *Kit) walk(start string, visit func(name string) error) error {
	ignore := gitignore.New(func(name string) ([]byte, error) {
		rules, _ := k.ReadFile(name) // Most folders have none.
		return []byte(rules), nil
	})
	if start != "." && ignore.Ignores(start, true) {
		ignore = gitignore.New()
	}
	return fs.WalkDir(k.root.FS(), start, func(name string, entry fs.DirEntry, err error) error {
		if name == start && err != nil {
			return err
		}
		switch skip := err != nil || name != start && (entry.Name() == ".git" || ignore.Ignores(name, entry.IsDir())); {
		case skip && entry.IsDir():
			return fs.SkipDir
		case skip, entry.IsDir():
			return nil
		default:
			return visit(name)
		}
	})
}
