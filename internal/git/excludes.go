package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"replaybench/internal/disk"
)

// IgnoreRules returns the rules of a .gitignore as it is in the checkout now. At
// the top, the user's global rules and those of info/exclude come first.
func (r *Repo) IgnoreRules(path string) []byte {
	sources := []string{filepath.Join(r.root, path)}
	if path == ".gitignore" {
		sources = slices.Insert(sources, 0, r.globalIgnoreFile(), filepath.Join(r.commonDir, "info", "exclude"))
	}
	var rules []byte
	for _, source := range sources {
		text, _ := disk.Read(source, disk.LargestSettings)
		rules = append(append(rules, text...), '\n')
	}
	return rules
}

func (r *Repo) globalIgnoreFile() string {
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config"))
	return cmp.Or(r.setting("path", "core.excludesFile"), filepath.Join(config, "git", "ignore"))
}
