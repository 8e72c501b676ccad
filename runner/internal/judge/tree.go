package judge

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// inertSuffix ends the name of a file that no agent is to load.
const inertSuffix = ".as-data"

// instructionNames are the files and folders, in lower case, that agents load as
// instructions, skills or settings.
var instructionNames = []string{
	"agents.md", "agents.override.md", "agent.md", "claude.md", "claude.local.md", "gemini.md", "qwen.md", "crush.md", "warp.md",
	"copilot-instructions.md", "skill.md", ".cursorrules", ".windsurfrules", ".clinerules", ".goosehints", ".rules",
	".agents", ".claude", ".codex", ".cursor", ".gemini", ".kiro", ".opencode", ".pi", ".qwen", ".roo", ".windsurf",
	".mcp.json", "opencode.json", "opencode.jsonc", ".aider.conf.yml", ".github/instructions",
}

func isInstructions(file string) bool {
	file = "/" + strings.ToLower(file)
	return slices.ContainsFunc(instructionNames, func(name string) bool { return strings.HasSuffix(file, "/"+name) })
}

// disarm renames the instruction files in a tree. A trial may have written them, and
// an agent that we do not control would obey them. The judge can still read them,
// since changing one may have been the task.
func disarm(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	var found []string
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		} else if isInstructions(name) {
			found = append(found, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	// What is in a folder goes before the folder does.
	for _, name := range slices.Backward(found) {
		if err := moveAside(root, name); err != nil {
			return err
		}
	}
	return nil
}

// moveAside adds the suffix to a name, after doing so to whatever has the new name.
func moveAside(root *os.Root, name string) error {
	if _, err := root.Lstat(name + inertSuffix); err == nil {
		if err := moveAside(root, name+inertSuffix); err != nil {
			return err
		}
	}
	return root.Rename(name, name+inertSuffix)
}

// settingsOf returns those of a model's files that configure its agent, and leaves
// out those that would instruct it.
func settingsOf(files map[string]string) map[string]string {
	settings := map[string]string{}
	for name, content := range files {
		if slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml", ".yml"}, path.Ext(name)) {
			settings[name] = content
		}
	}
	return settings
}
