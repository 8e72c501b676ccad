package workspace

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"replaybench/internal/disk/layout"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// fixtureKeys tells our manifests from a project's own files of that name. One with a diff
// or a session beside it needs no key to be known.
var fixtureKeys = regexp.MustCompile(`(?ms)^schema:\W*replaybench/fixture/|^prompts:.*^checks:|^checks:.*^prompts:`)

// toHide returns the fixture and run folders among a recipe's starting files,
// since they hold answers. It goes by content: a fixture may have moved since.
func (w *Workspace) toHide(r Recipe) ([]string, error) {
	repo := w.repos[r.Repo]
	find, _ := w.hidden.LoadOrStore(r.Base, sync.OnceValues(func() ([]string, error) { return committedAnswers(repo, r.Base) }))
	committed, err := find.(func() ([]string, error))()
	if err != nil {
		return nil, err
	}
	added, err := patch.Paths(r.Start)
	if err != nil {
		return nil, err
	}
	return slices.Concat(committed, answerFolders(added)), nil
}

func committedAnswers(repo *git.Repo, commit string) ([]string, error) {
	snapshot, err := repo.Snapshot(commit)
	if err != nil {
		return nil, err
	}
	var names, folders []string
	for _, entry := range snapshot.Files {
		names = append(names, entry.Path)
		if path.Base(entry.Path) != layout.Manifest || path.Dir(entry.Path) == "." {
			continue
		}
		file, err := repo.File(commit, entry.Path)
		if err != nil {
			return nil, err
		}
		if fixtureKeys.Match(file.Data) {
			folders = append(folders, path.Dir(entry.Path))
		}
	}
	folders = append(folders, answerFolders(names)...)
	slices.Sort(folders)
	return slices.Compact(folders), nil
}

// answerFolders finds fixtures and runs by the names of their files alone.
func answerFolders(sorted []string) (folders []string) {
	companions := map[string][]string{layout.Manifest: {layout.Session, layout.FinalDiff}, layout.Run: {layout.Journal}}
	for _, name := range sorted {
		for _, companion := range companions[path.Base(name)] {
			if _, found := slices.BinarySearch(sorted, path.Join(path.Dir(name), companion)); found && path.Dir(name) != "." {
				folders = append(folders, path.Dir(name))
				break
			}
		}
	}
	return folders
}
