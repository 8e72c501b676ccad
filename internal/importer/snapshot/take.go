package snapshot

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

// Limits on one snapshot.
const (
	largestUntracked = 4 << 20
	mostBytes        = 64 << 20
	mostFiles        = 5000
)

// Hook takes the snapshot that an agent's hook event asks for, if any.
func Hook(ctx context.Context, input io.Reader) error {
	var event struct {
		Session string `json:"session_id"`
		Name    string `json:"hook_event_name"`
		Dir     string `json:"cwd"`
	}
	if err := json.NewDecoder(input).Decode(&event); err != nil {
		return fmt.Errorf("stdin holds no hook event: %w", err)
	}
	if event.Session == "" || event.Name != turnStarts && event.Name != turnEnds {
		return nil
	}
	repo, err := git.Open(cmp.Or(event.Dir, "."))
	if err != nil {
		return err
	}
	s := Snapshot{Time: time.Now(), End: event.Name == turnEnds, store: storeOf(repo)}
	if err := s.take(checkout{ctx, repo.Root()}); err != nil {
		return err
	}
	if err := s.save(event.Session); err != nil || !s.End {
		return err
	}
	return s.store.prune(s.Time.Add(-longestKept), mostStored)
}

func (s *Snapshot) take(c checkout) error {
	var changes map[string]change
	var err error
	if s.Head, changes, err = c.status(); err != nil {
		return err
	}
	if s.Base = c.anchor(s.Head); s.Base != s.Head {
		if err := c.addCommitted(changes, s.Base, s.Head); err != nil {
			return err
		}
	}
	var regular []entry
	var size int64
	for path, change := range changes {
		e := entry{Path: []byte(path), Mode: change.mode, Tracked: change.mode != 0}
		switch info, err := os.Lstat(filepath.Join(c.root, path)); {
		case change.mode == patch.Submodule:
			e.Data = []byte("Subproject commit " + change.id + "\n")
		case err != nil || info.IsDir():
			e.Mode = 0
		case info.Mode()&os.ModeSymlink != 0:
			target, _ := os.Readlink(filepath.Join(c.root, path))
			e.Mode, e.Data = patch.Symlink, []byte(target)
		case !info.Mode().IsRegular():
			continue
		case change.mode == 0 && info.Size() > largestUntracked:
			s.Omitted = append(s.Omitted, path)
			continue
		default:
			if e.Mode == 0 && info.Mode()&0o100 != 0 {
				e.Mode = patch.Executable
			}
			e.Mode, size = cmp.Or(e.Mode, patch.Regular), size+info.Size()
			regular = append(regular, e)
			continue
		}
		s.Files = append(s.Files, e)
	}
	if size > mostBytes || len(changes) > mostFiles {
		return fmt.Errorf("%d files of %d MiB differ from the default branch, which is too much to keep; is a build folder missing from .gitignore?", len(changes), size>>20)
	}
	return s.keep(c, regular)
}

// keep lets git store the files, so that line ends and filters are as in a commit.
func (s *Snapshot) keep(c checkout, files []entry) error {
	if len(files) == 0 {
		return nil
	}
	if err := os.MkdirAll(s.store.objects(), 0o700); err != nil {
		return err
	}
	var names strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	for _, e := range files {
		names.WriteString(`"` + quote.Replace(string(e.Path)) + "\"\n")
	}
	cmd := c.git("-c", "core.safecrlf=false", "-c", "core.fsync=none", "hash-object", "-w", "--stdin-paths")
	cmd.Env, cmd.Stdin = append(cmd.Env, "GIT_OBJECT_DIRECTORY="+s.store.objects()), strings.NewReader(names.String())
	out, err := output(cmd)
	ids := strings.Fields(out)
	if err != nil || len(ids) != len(files) {
		return cmp.Or(err, errors.New("git stored only some of the files"))
	}
	for i, e := range files {
		e.Object = ids[i]
		s.Files = append(s.Files, e)
	}
	return nil
}

// save needs no care for a torn file, which List passes over.
func (s *Snapshot) save(session string) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	dir := s.store.session(session)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, strconv.FormatInt(s.Time.UnixNano(), 10)+".json"), data, 0o600)
}
