// Package logs finds the files in which coding agents keep their sessions.
package logs

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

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
// repository's work trees, removed ones too, or in another clone of its origin,
// and those of sessions that edit it from a folder above.
func Of(repo *git.Repo) (paths []string) {
	o := newOwner(repo)
	defer o.close()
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
