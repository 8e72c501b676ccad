package setup

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"replaybench/internal/disk"
	"replaybench/internal/git/gitignore"
	"replaybench/internal/git/patch"
)

// Files are a repository's files, by slash-separated path.
type Files interface {
	Paths() []string
	// File returns nil if there is no such file.
	File(name string) *patch.File
}

// A Checkout is the files under a folder, less those that git ignores: no trial has them.
type Checkout string

// Paths lists the files, but not those of other repositories inside this one.
func (c Checkout) Paths() (paths []string) {
	rules := gitignore.New(func(name string) ([]byte, error) { return read(c, name), nil })
	// A folder that cannot be read gives no evidence, and the rest still does.
	_ = fs.WalkDir(os.DirFS(string(c)), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case name == ".":
		case !entry.IsDir():
			if !rules.Ignores(name, false) {
				paths = append(paths, name)
			}
		case entry.Name() == ".git" || entry.Name() == "node_modules" || rules.Ignores(name, true) || disk.Exists(string(c), name, ".git"):
			return fs.SkipDir
		}
		return nil
	})
	return paths
}

// File reads a file, unless it is too large to be settings.
func (c Checkout) File(name string) *patch.File {
	data, err := disk.Read(filepath.Join(string(c), name), disk.LargestSettings)
	if err != nil {
		return nil
	}
	return &patch.File{Mode: patch.Regular, Data: data}
}

func read(files Files, name string) []byte {
	if file := files.File(name); file != nil {
		return file.Data
	}
	return nil
}

// A tree is Files with their paths listed once.
type tree struct {
	files   Files
	paths   []string
	present map[string]bool
}

func newTree(files Files) *tree {
	t := &tree{files: files, present: map[string]bool{}}
	for _, name := range files.Paths() {
		// A path goes into commands and comments, which have one line each.
		if !strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
			t.paths, t.present[name] = append(t.paths, name), true
		}
	}
	return t
}

func (t *tree) has(dir, name string) bool { return t.present[path.Join(dir, name)] }

func (t *tree) read(dir, name string) []byte {
	if !t.has(dir, name) {
		return nil
	}
	return read(t.files, path.Join(dir, name))
}

// decode reads a TOML file into v. One that is absent or broken gives no evidence.
func (t *tree) decode(dir, name string, v any) { _ = toml.Unmarshal(t.read(dir, name), v) }
