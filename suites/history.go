package suites

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"replaybench/internal/git"
)

// ModelAt returns the first model that the suite's file named at a revision of
// the repository that holds it, with the settings and files that it had then.
// It returns nil if the file did not exist there.
func (s *Suite) ModelAt(rev string) (*Model, error) {
	dir, err := filepath.Abs(filepath.Dir(s.Path))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(dir)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Path, err)
	}
	commit, err := repo.Resolve(rev)
	if err != nil {
		return nil, fmt.Errorf("%w; fetch it (in Actions, check out with fetch-depth: 0 and write origin/BRANCH)", err)
	}
	read := func(name string) ([]byte, error) {
		path, err := filepath.Rel(repo.Root(), from(dir, name))
		if err != nil {
			return nil, err
		}
		file, err := repo.File(commit, filepath.ToSlash(path))
		if err == nil && file == nil {
			err = fs.ErrNotExist
		}
		if err != nil {
			return nil, fmt.Errorf("%s at %s: %w", path, rev, err)
		}
		return file.Data, nil
	}
	data, err := read(filepath.Base(s.Path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	f, err := parseFile(rev+":"+s.Path, data, read)
	if err != nil {
		return nil, err
	}
	models, _ := f.models()
	if err := errors.Join(f.problems...); err != nil {
		return nil, err
	}
	model := models[0]
	model.Rev = rev
	// Today's price is the one that is paid.
	if priced, err := s.catalog.lookup(model.Engine + "/" + model.ID); err == nil && priced.Price != nil {
		model.Price = priced.Price
	}
	return &model, nil
}
