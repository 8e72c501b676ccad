// Package logs finds the files in which coding agents keep their sessions.
package logs

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"replaybench/fixtures/formats"
	"replaybench/internal/git"
)

// UsualFolders returns where Claude Code, Codex, Gemini CLI and pi keep sessions.
func UsualFolders() []string {
	home := os.Getenv("HOME")
	at := func(variable, otherwise string, below ...string) string {
		dir := os.Getenv(variable)
		if dir == "" && home == "" {
			return ""
		}
		return filepath.Join(append([]string{cmp.Or(dir, filepath.Join(home, otherwise))}, below...)...)
	}
	return slices.DeleteFunc([]string{
		at("CLAUDE_CONFIG_DIR", ".claude", "projects"),
		at("CODEX_HOME", ".codex", "sessions"),
		at("CODEX_HOME", ".codex", "archived_sessions"),
		at("GEMINI_CLI_HOME", "", ".gemini", "tmp"),
		at("PI_CODING_AGENT_DIR", ".pi/agent", "sessions"),
	}, func(dir string) bool { return dir == "" })
}

// Of returns the logs in the usual folders that were recorded in one of a
// repository's work trees, or in another clone of its origin.
func Of(repo *git.Repo) (paths []string) {
	o := owner{roots: repo.WorkTrees(), origin: project(repo.Origin())}
	for _, dir := range UsualFolders() {
		found, _ := Under(dir) // Most people have only one agent.
		paths = append(paths, slices.DeleteFunc(found, func(path string) bool { return !o.owns(path) })...)
	}
	return paths
}

var (
	// mainLog matches the file that makes its whole folder one session.
	mainLog   = regexp.MustCompile(`^(?:session\.jsonl|root\.jsonl|trajectory\.json|events(?:\.\d+)?\.jsonl)$`)
	notWalked = []string{".git", "node_modules", "subagents", "tool-results"}
)

// Under returns what may be a session in a folder and below it.
func Under(dir string) (paths []string, err error) {
	// The separator makes the walk follow a link to the folder itself.
	err = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			if slices.Contains([]string{".jsonl", ".json", ".traj", ".zst"}, filepath.Ext(path)) {
				paths = append(paths, path)
			}
			return nil
		case slices.Contains(notWalked, entry.Name()) && filepath.Clean(path) != filepath.Clean(dir):
			return fs.SkipDir
		}
		if inside, _ := os.ReadDir(path); slices.ContainsFunc(inside, func(e fs.DirEntry) bool { return mainLog.MatchString(e.Name()) }) {
			paths = append(paths, filepath.Clean(path))
			return fs.SkipDir
		}
		return nil
	})
	return paths, err
}

// An owner tells a repository's logs from all the others, mostly by their start alone.
type owner struct {
	roots  []string
	origin string
}

var placeField = regexp.MustCompile(`"(cwd|repository_url|projectHash)": ?("(?:[^"\\]|\\.)*")`)

func (o owner) owns(path string) bool {
	const enough = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, enough))
	fields := placeField.FindAllSubmatch(start, 2)
	for _, field := range fields {
		switch name, value := string(field[1]), gjson.ParseBytes(field[2]).Str; {
		case name == "cwd" && o.holds(value), name == "repository_url" && o.origin != "" && project(value) == o.origin:
			return true
		case name == "projectHash":
			if slices.ContainsFunc(o.roots, func(root string) bool { return fmt.Sprintf("%x", sha256.Sum256([]byte(root))) == value }) {
				return true
			}
			fields = nil
		}
	}
	if len(fields) > 0 {
		return false
	}
	s, err := formats.Read(path)
	return err == nil && o.holds(s.Dir)
}

func (o owner) holds(dir string) bool {
	if !filepath.IsAbs(dir) {
		return false
	}
	// A repository inside ours, such as a submodule, has sessions of its own.
	if repo, err := git.Open(dir); err == nil {
		return slices.Contains(o.roots, repo.Root())
	}
	return slices.ContainsFunc(o.roots, func(root string) bool { return strings.HasPrefix(dir, root+"/") })
}

var beforeHost = regexp.MustCompile(`^(?:\w+://)?(?:[^@/]*@)?`)

// project returns what a repository's addresses for ssh and https have in common.
func project(url string) string {
	url = strings.TrimSuffix(strings.TrimSuffix(beforeHost.ReplaceAllString(url, ""), "/"), ".git")
	return strings.ToLower(strings.Replace(url, ":", "/", 1))
}
