package sandbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"replaybench/internal/disk"
	"replaybench/internal/sandbox/gocache"
)

const gitIdentity = "[user]\n\tname = replaybench\n\temail = trial@replaybench.invalid\n"

// boxFiles is a box on disk: State/box-N/{home,tmp,helpers}. Setup's home is State/home.
type boxFiles struct {
	dir, home, temp, helpers string

	env     map[string]string
	view    view // what it takes from the host, with nothing hidden yet
	goCache *gocache.Server
}

func setupHome(scope Scope) string { return filepath.Join(scope.State, "home") }

// venvMark exists if setup made .venv in the work tree. Only then does it go on
// PATH, or a trial could put programs of its own before the checks'.
func venvMark(scope Scope) string { return filepath.Join(scope.State, "has-venv") }

func markVenv(scope Scope) error {
	if disk.Exists(filepath.Join(scope.Work, ".venv/pyvenv.cfg")) {
		return os.WriteFile(venvMark(scope), nil, 0o600)
	}
	return os.RemoveAll(venvMark(scope))
}

func (s *Sandbox) furnish(scope Scope) (_ *boxFiles, err error) {
	if !filepath.IsAbs(scope.Work) || !filepath.IsAbs(scope.State) {
		return nil, errors.New("the work tree and the state folder need absolute paths")
	}
	dir, err := claimFolder(scope.State)
	if err != nil {
		return nil, err
	}
	h := s.host()
	r := &boxFiles{dir: dir, home: dir + "/home", temp: dir + "/tmp", helpers: dir + "/helpers", view: h.view.clone()}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.clear())
		}
	}()
	if scope.Setup {
		r.home = setupHome(scope)
	}
	for _, dir := range []string{r.home, r.temp, r.helpers} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	if !scope.Setup {
		if err := mirror(setupHome(scope), r.home); err != nil {
			return nil, err
		}
	}
	if config := filepath.Join(r.home, ".gitconfig"); !disk.Exists(config) {
		if err := os.WriteFile(config, []byte(gitIdentity), 0o600); err != nil {
			return nil, err
		}
	}
	if err := h.provide(scope, r.home, &r.view); err != nil {
		return nil, err
	}
	r.goCache, err = gocache.Serve(gocache.Layers{
		Own: r.helpers, Warm: filepath.Join(cmp.Or(s.cache, scope.State), "go-build"), User: h.goBuilds,
		Trusted: scope.Trusted || scope.Setup,
	})
	if err != nil {
		return nil, err
	}
	r.env = h.environment(scope, r.home, r.temp)
	r.env["GOCACHEPROG"] = r.goCache.Program
	if s.Level() == noneName {
		// An editable install into the user's Python would point every trial at one tree.
		r.env["PIP_REQUIRE_VIRTUALENV"] = "1"
	}
	return r, nil
}

// claimFolder makes the first free State/box-N. Build caches key on paths, so
// the name is the same from trial to trial.
func claimFolder(state string) (string, error) {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		dir := filepath.Join(state, "box-"+strconv.Itoa(n))
		if err := os.Mkdir(dir, 0o700); !os.IsExist(err) {
			return dir, err
		}
	}
}

// viewFor returns what one command gets: the host's files less all that is
// denied, and then the box's own, which lie in a denied folder.
func (s *Sandbox) viewFor(scope Scope, r *boxFiles, read []string) (view, error) {
	h, v := s.host(), r.view.clone()
	for _, path := range read {
		if _, own := enclosing([]string{scope.Work, r.home}, path); own {
			continue
		}
		if err := s.checkReadable(path); err != nil {
			return view{}, err
		}
		v.grant(path, false, s.deny)
	}
	v.hide(s.deny)
	v.hide(h.secrets)
	if !scope.Setup {
		v.hide(h.logins)
		v.hide(h.ownReleases(scope.Work))
	}
	for _, path := range []string{h.self, r.helpers, setupHome(scope)} {
		v.grant(path, false, nil)
	}
	for _, path := range []string{scope.Work, r.home, r.temp} {
		v.grant(path, true, nil)
	}
	return v, nil
}

// mirror fills a box's home from setup's, if there is one. Large files, which
// tools seldom rewrite, become links to the read-only original.
func mirror(from, to string) error {
	const largestCopy = 1 << 20
	if !disk.Exists(from) {
		return nil
	}
	return filepath.WalkDir(from, func(source string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target := to + source[len(from):]
		switch {
		case info.IsDir():
			return os.MkdirAll(target, 0o700)
		case info.Mode()&fs.ModeSymlink != 0:
			link, err := os.Readlink(source)
			return errors.Join(err, os.Symlink(link, target))
		case !info.Mode().IsRegular():
			return nil
		case info.Size() > largestCopy:
			return os.Symlink(source, target)
		}
		content, err := os.ReadFile(source)
		return errors.Join(err, os.WriteFile(target, content, info.Mode().Perm()), os.Chtimes(target, info.ModTime(), info.ModTime()))
	})
}

// clear removes the files, also where a command left folders read-only.
func (r *boxFiles) clear() error {
	if r.goCache != nil {
		r.goCache.Close()
	}
	if os.RemoveAll(r.dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(r.dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(r.dir)
}
