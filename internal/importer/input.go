package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"replaybench/fixtures/formats"
	"replaybench/internal/disk"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/logs"
	"replaybench/internal/sandbox/mode"
)

// readFlags checks what the user gave, ahead of any work.
func (j *job) readFlags(repo *git.Repo) (err error) {
	if j.PerSession < 0 {
		return errors.New("--per-session must not be negative; 0 takes every case")
	}
	if err := mode.Validate(j.Sandbox); err != nil {
		return fmt.Errorf("--sandbox: %w", err)
	}
	for _, command := range j.Checks {
		if strings.TrimSpace(command) == "" {
			return errors.New(`--check is empty; give a command, such as --check "go test ./..."`)
		}
	}
	if j.Base != "" {
		if j.given.Base, err = repo.Resolve(j.Base); err != nil {
			return fmt.Errorf(`--base: %w; run "git fetch", or leave --base out to have it inferred`, err)
		}
	}
	if j.Diff != "" {
		if j.given.Diff, err = readDiff(j.Diff); err != nil {
			return fmt.Errorf("--diff: %w", err)
		}
	}
	return nil
}

func readDiff(path string) ([]byte, error) {
	diff, err := patch.ReadFile(path, disk.LargestDiff)
	if err == nil && len(bytes.TrimSpace(diff)) == 0 {
		return nil, fmt.Errorf(`%s changes nothing; write it with "git add -N . && git diff --binary BASE"`, path)
	}
	return diff, err
}

// A source is a file or folder that may hold a session.
type source struct {
	path string
	// named says that the user gave this very path.
	named bool
}

func (j *job) sources() (sources []source, err error) {
	if len(j.Sessions) == 0 {
		for _, path := range logs.Of(j.history.Repo) {
			sources = append(sources, source{path: path})
		}
		if len(sources) == 0 {
			return nil, fmt.Errorf("found no session of %s in %s; name the sessions' files or folders", j.history.Repo.Root(), strings.Join(logs.UsualFolders(), ", "))
		}
	}
	for _, path := range j.Sessions {
		info, err := os.Stat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s: %w; name a session's log, or a folder of logs", path, fs.ErrNotExist)
		case err != nil:
			return nil, err
		case !info.IsDir():
			sources = append(sources, source{path, true})
			continue
		}
		found, err := logs.Under(path)
		if err != nil {
			return nil, err
		}
		for _, path := range found {
			sources = append(sources, source{path: path})
		}
	}
	if j.Diff != "" && len(sources) > 1 {
		sources = slices.DeleteFunc(sources, func(s source) bool {
			read, err := formats.Read(s.path)
			return !s.named && (errors.Is(err, formats.ErrNotSession) || err == nil && read.Delegated)
		})
		if len(sources) > 1 {
			return nil, fmt.Errorf("--diff is the result of one session, and there are several, such as %s and %s; name one", sources[0].path, sources[1].path)
		}
	}
	return sources, nil
}

// nearby returns a path from the current folder, if it lies below that.
func nearby(path string) string {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
