// Package setup guesses how a repository fetches what its tests need.
package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The sandbox puts .venv/bin on the PATH of checks.
const pythonEnv = "python3 -m venv .venv && .venv/bin/pip install --quiet pytest "

// ecosystems gives, for each language, the command that its first present file asks for.
var ecosystems = [][]struct{ file, command string }{
	{{"go.work", "go mod download"}, {"go.mod", "go mod download"}},
	{
		{"pnpm-lock.yaml", "pnpm install --frozen-lockfile"},
		{"yarn.lock", "yarn install --frozen-lockfile"},
		{"bun.lock", "bun install --frozen-lockfile"},
		{"bun.lockb", "bun install --frozen-lockfile"},
		{"package-lock.json", "npm ci"},
		{"package.json", "npm install --no-package-lock"},
	},
	{
		{"uv.lock", "uv sync --frozen"},
		{"poetry.lock", "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"},
		{"requirements-dev.txt", pythonEnv + "-r requirements-dev.txt"},
		{"requirements.txt", pythonEnv + "-r requirements.txt"},
		{"pyproject.toml", pythonEnv + "-e ."},
		{"setup.py", pythonEnv + "-e ."},
	},
	{{"Cargo.toml", "cargo fetch"}},
}

// Guess returns the likely setup commands of the checkout at root. It looks at
// the top folder, and if that holds no project, at the folders in it.
func Guess(root string) []string {
	var paths []string
	top, _ := os.ReadDir(root)
	for _, entry := range top {
		paths = append(paths, entry.Name())
		if entry.IsDir() {
			inside, _ := os.ReadDir(filepath.Join(root, entry.Name()))
			for _, file := range inside {
				paths = append(paths, entry.Name()+"/"+file.Name())
			}
		}
	}
	return For(paths)
}

// For is Guess for a tree with these slash-separated paths.
func For(paths []string) []string {
	folders := map[string][]string{}
	var order []string
	for _, path := range paths {
		dir, name, nested := strings.Cut(path, "/")
		if !nested {
			dir, name = "", path
		}
		if folders[dir] == nil {
			order = append(order, dir)
		}
		folders[dir] = append(folders[dir], name)
	}
	commands := inFolder(folders[""])
	if len(commands) > 0 {
		return commands
	}
	for _, dir := range order {
		if dir == "" || dir[0] == '.' || strings.ContainsAny(dir, " '\"$`\\;&|<>()*?") || slices.Contains(notProjects, dir) {
			continue
		}
		for _, command := range inFolder(folders[dir]) {
			commands = append(commands, "cd ./"+dir+" && "+command)
		}
	}
	return commands
}

var notProjects = []string{"docs", "examples", "fixtures", "node_modules", "testdata", "vendor"}

func inFolder(names []string) (commands []string) {
	for _, choices := range ecosystems {
		for _, choice := range choices {
			if slices.Contains(names, choice.file) {
				commands = append(commands, choice.command)
				break
			}
		}
	}
	return commands
}
