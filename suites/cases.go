package suites

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"replaybench/fixtures"
	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// cases loads the fixtures that the file in dir names, and proves that each can
// be built from the repository.
func (f *file) cases(dir string) (root string, cases []Case) {
	if len(f.Fixtures) == 0 {
		f.fail(at{"fixtures"}, "the suite lists no fixture; add \"fixtures: [../fixtures/*]\"")
	}
	repo, repoErr := git.Open(from(dir, f.Repo))
	if repoErr == nil {
		root = repo.Root()
	} else if f.Repo != "" {
		f.fail(at{"repo"}, "%w; the path starts from this file's folder", repoErr)
		return "", nil
	}
	named := map[string]string{}
	for i, pattern := range f.Fixtures {
		where := at{"fixtures", i}
		for _, c := range f.match(where, dir, pattern) {
			switch other, taken := named[c.Name]; {
			case taken && disk.Same(other, c.Dir):
			case taken:
				f.fail(where, "%s and %s are both named %q; rename one", other, c.Dir, c.Name)
			case c.Base != "" && repoErr != nil:
				f.fail(where, "fixture %q starts at commit %.7s: %w; set \"repo:\" to a clone that has it", c.Name, c.Base, repoErr)
			default:
				named[c.Name] = c.Dir
				f.failOn(where, prove(c, repo))
				cases = append(cases, c)
			}
		}
	}
	return root, cases
}

// match loads the fixtures that one entry of "fixtures" names.
func (f *file) match(where at, dir, pattern string) (cases []Case) {
	pattern = slashed(pattern)
	// The suite's own folder may have a * or [ in its name.
	literal, wild := doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(pattern)))
	dirs := []string{from(dir, pattern)}
	isPattern := strings.ContainsAny(pattern, "*?[{") && !disk.Exists(dirs[0], layout.Manifest)
	if isPattern {
		var err error
		if dirs, err = doublestar.Glob(os.DirFS(from(dir, literal)), wild); err != nil {
			f.fail(where, "the pattern %s is malformed; close its brackets", pattern)
			return nil
		}
		dirs = slices.DeleteFunc(dirs, func(name string) bool { return name[0] == '.' })
		for i := range dirs {
			dirs[i] = filepath.Join(from(dir, literal), dirs[i])
		}
		slices.Sort(dirs)
	}
	problems := len(f.problems)
	loaded, errs := loadAll(dirs)
	for i, path := range dirs {
		switch {
		case errs[i] == nil:
			cases = append(cases, Case{Fixture: loaded[i], Dir: path})
		case disk.Exists(path, layout.Manifest):
			f.problems = append(f.problems, errs[i])
		case f.mayLack:
		case !isPattern || disk.Exists(path, layout.Session) || disk.Exists(path, layout.FinalDiff):
			f.fail(where, "%s", missingFixture(path, pattern))
		}
	}
	if len(cases) == 0 && len(f.problems) == problems && !f.mayLack {
		f.fail(where, "%s matches no fixture; paths start from this file's folder, and \"replaybench import\" makes fixtures", pattern)
	}
	return cases
}

func loadAll(dirs []string) ([]*fixtures.Fixture, []error) {
	loaded, errs := make([]*fixtures.Fixture, len(dirs)), make([]error, len(dirs))
	var loaders sync.WaitGroup
	for first, step := 0, runtime.GOMAXPROCS(0); first < step; first++ {
		loaders.Go(func() {
			for i := first; i < len(dirs); i += step {
				loaded[i], errs[i] = fixtures.Load(dirs[i])
			}
		})
	}
	loaders.Wait()
	return loaded, errs
}

func missingFixture(path, pattern string) string {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Sprintf("there is no fixture at %s; paths start from this file's folder, and \"replaybench import\" makes fixtures", path)
	}
	return fmt.Sprintf("%s has no fixture.yaml; restore it, or write %s/* for the fixtures inside", path, strings.TrimRight(pattern, "/*"))
}

// prove checks that the case's commit is here and that its diffs apply. It
// spells out an abbreviated base.
func prove(c Case, repo *git.Repo) error {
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
		if err := applies(layout.TurnDiff(turn), tree); err != nil {
			return err
		}
	}
	return applies(layout.FinalDiff, c.Final)
}
