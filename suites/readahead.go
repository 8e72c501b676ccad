package suites

import (
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/fixtures"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// baseFiles reads the files that fixtures start from. In some clones every read starts
// a git process, so it reads those of many fixtures together, ahead of their use.
type baseFiles struct {
	*git.Repo
	// known holds nil for a file that its commit lacks.
	known map[baseFile]*patch.File
}

type baseFile struct{ commit, path string }

// File is [git.Repo.File].
func (b baseFiles) File(commit, path string) (*patch.File, error) {
	if file, known := b.known[baseFile{commit, path}]; known {
		return file, nil
	}
	return b.Repo.File(commit, path)
}

// A walk is on its way from a commit to a file: it has reached an entry, and has rest to go.
type walk struct {
	baseFile
	at   git.Entry
	rest string
}

// readAhead reads the files that the fixtures' diffs change, with one read for each
// level of folders. It stops at an error, which File then meets and reports.
func readAhead(repo *git.Repo, all []*fixtures.Fixture) baseFiles {
	b := baseFiles{repo, map[baseFile]*patch.File{}}
	if repo == nil {
		return b
	}
	for walks := startWalks(repo, all); len(walks) > 0; {
		var ids []plumbing.Hash
		for _, w := range walks {
			ids = append(ids, w.at.ID)
		}
		plumbing.HashesSort(ids)
		objects, err := repo.Objects(slices.Compact(ids))
		if err != nil {
			break
		}
		walks = b.advance(walks, objects)
	}
	return b
}

func startWalks(repo *git.Repo, all []*fixtures.Fixture) (walks []walk) {
	all = slices.DeleteFunc(slices.Clone(all), func(f *fixtures.Fixture) bool { return !plumbing.IsHash(f.Base) })
	var commits []plumbing.Hash
	for _, f := range all {
		commits = append(commits, plumbing.NewHash(f.Base))
	}
	_, _ = repo.Objects(commits) // The repository keeps them for Top.
	for _, f := range all {
		top, err := repo.Top(f.Base)
		if err != nil {
			continue
		}
		// Loading the fixture has checked its diffs.
		started, _ := patch.Paths(f.Start.Diff)
		changed, _ := patch.Paths(f.Final.Diff)
		for _, path := range slices.Concat(started, changed) {
			walks = append(walks, walk{baseFile{f.Base, path}, top, path})
		}
	}
	return walks
}

// advance takes each walk one level down, given the objects that they have reached,
// and returns those that go on. It drops one that meets anything unusual.
func (b baseFiles) advance(walks []walk, objects map[plumbing.Hash]git.Object) (next []walk) {
	listed := map[plumbing.Hash][]git.Entry{}
	for _, w := range walks {
		if w.rest == "" {
			b.known[w.baseFile] = w.at.File(objects)
			continue
		}
		if listed[w.at.ID] == nil {
			listed[w.at.ID], _ = b.List(w.at.ID)
		}
		entries := listed[w.at.ID]
		name, rest, _ := strings.Cut(w.rest, "/")
		switch i := slices.IndexFunc(entries, func(e git.Entry) bool { return e.Path == name }); {
		case entries == nil:
		case i < 0:
			b.known[w.baseFile] = nil
		case entries[i].Mode != patch.Submodule && (entries[i].Mode == git.Folder) == (rest != ""):
			next = append(next, walk{w.baseFile, entries[i], rest})
		}
	}
	return next
}
