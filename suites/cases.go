package suites

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"replaybench/fixtures"
	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// A folder is one that a suite names as a fixture, and what came of loading it.
type folder struct {
	name, dir string
	// pattern is the entry of "fixtures" that names it, and where is that entry's place.
	pattern string
	where   at
	// excluded says where the suite excludes it, if it does.
	excluded string

	fixture *fixtures.Fixture
	err     error
}

func newFolder(dir, pattern string) folder {
	return folder{name: filepath.Base(absolute(dir)), dir: dir, pattern: pattern}
}

func (each *folder) load() {
	if each.fixture, each.err = fixtures.Load(each.dir); each.err != nil && !disk.Exists(each.dir, layout.Manifest) {
		each.err = errors.New(missingFixture(each.dir, each.pattern))
	}
}

func (each *folder) asCase() Case { return Case{Fixture: each.fixture, Dir: each.dir} }

// isFixture also knows a fixture that has lost its fixture.yaml.
func isFixture(dir string) bool {
	return disk.Exists(dir, layout.Manifest) || disk.Exists(dir, layout.Session) || disk.Exists(dir, layout.FinalDiff)
}

// addCases loads the fixtures that the file names into its suite, and proves that
// each can be built from the repository.
func (f *file) addCases(s *Suite) {
	if len(f.Fixtures) == 0 {
		f.fail(at{"fixtures"}, "the suite lists no fixture; add \"fixtures: [../fixtures/*]\"")
	}
	dir := filepath.Dir(s.Path)
	repo, repoErr := git.Open(from(dir, f.Repo))
	if repoErr == nil {
		s.Repo = repo.Root()
	} else if f.Repo != "" {
		f.fail(at{"repo"}, "%w; the path starts from this file's folder", repoErr)
		return
	}
	folders := f.folders(dir)
	f.exclude(s, folders)
	loadFolders(folders, repo, f.loading == inspecting)
	for _, each := range folders {
		if each.fixture != nil && each.fixture.Base != "" && each.excluded == "" && repoErr != nil {
			each.err = fmt.Errorf("fixture %q starts at commit %.7s: %w; set \"repo:\" to a clone that has it", each.name, each.fixture.Base, repoErr)
		}
		// An error from loading a fixture has a file and line of its own.
		if each.err != nil && (each.fixture != nil || !disk.Exists(each.dir, layout.Manifest)) {
			each.err = f.doc.Errorf(each.where, "%w", each.err)
		}
		if each.err != nil && f.loading != inspecting {
			f.problems = append(f.problems, each.err)
		} else {
			s.add(each)
		}
	}
}

// loadFolders loads each fixture, and proves those that are not excluded. With a nil repo,
// it proves only those that start from the empty tree.
func loadFolders(folders []folder, repo *git.Repo, excludedToo bool) {
	// Batches share their reads of the repository, and bound the memory that those take.
	const largestBatch = 50
	var jobs errgroup.Group
	cores := runtime.GOMAXPROCS(0)
	jobs.SetLimit(cores)
	for batch := range slices.Chunk(folders, min(largestBatch, 1+len(folders)/cores)) {
		jobs.Go(func() error {
			var provable []*folder
			var loaded []*fixtures.Fixture
			for i := range batch {
				each := &batch[i]
				if each.excluded == "" || excludedToo {
					each.load()
				}
				if each.fixture != nil && each.excluded == "" && (repo != nil || each.fixture.Base == "") {
					provable, loaded = append(provable, each), append(loaded, each.fixture)
				}
			}
			files := readAhead(repo, loaded)
			for _, each := range provable {
				each.err = prove(each.asCase(), files)
			}
			return nil
		})
	}
	_ = jobs.Wait() // Each folder has its own error.
}

func (s *Suite) add(each folder) {
	omitted := Omitted{Name: each.name, Dir: each.dir, Reason: each.excluded, Fixture: each.fixture}
	switch {
	case each.excluded != "":
		s.Excluded = append(s.Excluded, omitted)
	case each.err != nil:
		omitted.Reason = each.err.Error()
		s.Broken = append(s.Broken, omitted)
	default:
		s.Cases = append(s.Cases, each.asCase())
	}
}

// folders returns those that the file in dir names, each once.
func (f *file) folders(dir string) (folders []folder) {
	named := map[string]string{}
	for i, pattern := range f.Fixtures {
		where := at{"fixtures", i}
		for _, path := range f.match(where, dir, slashed(pattern)) {
			each := newFolder(path, slashed(pattern))
			if other, taken := named[each.name]; !taken {
				each.where, named[each.name] = where, path
				folders = append(folders, each)
			} else if other != path && !disk.Same(other, path) {
				f.fail(where, "%s and %s are both named %q; rename one", other, path, each.name)
			}
		}
	}
	return folders
}

// match returns the folders that one entry of "fixtures" names.
func (f *file) match(where at, dir, pattern string) []string {
	dirs := []string{from(dir, pattern)}
	if strings.ContainsAny(pattern, "*?[{") && !disk.Exists(dirs[0], layout.Manifest) {
		// The suite's own folder may have a * or [ in its name.
		literal, wild := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
		names, err := doublestar.Glob(os.DirFS(from(dir, literal)), wild)
		if err != nil {
			f.fail(where, "the pattern %s is malformed; close its brackets", pattern)
			return nil
		}
		dirs = nil
		for _, name := range names {
			if path := filepath.Join(from(dir, literal), name); name[0] != '.' && isFixture(path) {
				dirs = append(dirs, path)
			}
		}
		slices.Sort(dirs)
	}
	if f.loading == remaining {
		return slices.DeleteFunc(dirs, func(path string) bool { return !disk.Exists(path, layout.Manifest) })
	}
	if len(dirs) == 0 {
		f.fail(where, "%s matches no fixture; paths start from this file's folder, and \"replaybench import\" makes fixtures", pattern)
	}
	return dirs
}

func missingFixture(path, pattern string) string {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("there is no fixture at %s; paths start from this file's folder, and \"replaybench import\" makes fixtures", path)
	}
	return fmt.Sprintf("%s has no fixture.yaml; restore it, or write %s/* for the fixtures inside", path, strings.TrimRight(pattern, "/*"))
}

// prove checks that the case's commit is here and that its diffs apply. It
// spells out an abbreviated base.
func prove(c Case, repo baseFiles) error {
	if c.Base != "" {
		commit, err := repo.Resolve(c.Base)
		switch {
		case errors.Is(err, git.ErrNoCommit) && repo.Shallow():
			return fmt.Errorf("fixture %q starts at commit %.7s, which this shallow clone lacks; run \"git fetch --unshallow\" (in Actions, check out with fetch-depth: 0)", c.Name, c.Base)
		case errors.Is(err, git.ErrNoCommit):
			return fmt.Errorf("fixture %q starts at commit %.7s, which %s lacks; run \"git fetch\", or set \"repo:\" to a clone that has it", c.Name, c.Base, repo.Root())
		case err != nil:
			return fmt.Errorf("fixture %q: %w", c.Name, err)
		}
		c.Base = commit
	}
	changes, err := patch.Apply(c.Start.Diff, func(path string) (*patch.File, error) { return repo.File(c.Base, path) })
	if err != nil {
		return fmt.Errorf("%s does not apply to the fixture's base: %w; correct the base or import the fixture again", filepath.Join(c.Dir, layout.StartDiff), err)
	}
	started := map[string]*patch.File{}
	for _, change := range changes {
		started[change.Path] = change.New
	}
	read := func(path string) (file *patch.File, err error) {
		file, known := started[path]
		if !known {
			file, err = repo.File(c.Base, path)
			started[path] = file
		}
		return file, err
	}
	applies := func(name string, tree fixtures.Tree) error {
		if _, err := patch.Apply(tree.Diff, read); err != nil {
			return fmt.Errorf("%s does not apply to the starting files: %w; every diff starts from those, not from the turn before", filepath.Join(c.Dir, name), err)
		}
		return nil
	}
	for turn, tree := range c.Turns {
		if bytes.Equal(tree.Diff, c.Final.Diff) {
			continue
		}
		if err := applies(layout.TurnDiff(turn), tree); err != nil {
			return err
		}
	}
	// With no final.diff, the last turn's stands for it.
	if len(c.Turns) > 0 && !disk.Exists(c.Dir, layout.FinalDiff) {
		return applies(layout.TurnDiff(slices.Max(slices.Collect(maps.Keys(c.Turns)))), c.Final)
	}
	return applies(layout.FinalDiff, c.Final)
}
