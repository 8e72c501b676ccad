package worktree

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"

	"replaybench/internal/disk"
	"replaybench/internal/git"
	"replaybench/internal/git/gitignore"
)

// Setup prepares a tree before its first trial, say by installing dependencies.
// The zero Setup does nothing.
type Setup struct {
	// Key tells setups apart: with equal keys and starting files, Run is taken to
	// do the same.
	Key string
	Run func(ctx context.Context, t *Tree) error
}

func (s Setup) id() string {
	if s.Run == nil {
		return ""
	}
	return "setup " + s.Key
}

// savedBytes bounds the copies of setup's files that one tree keeps in memory.
// A file with a copy is mended without running setup again.
const savedBytes = 8 << 20

// age moves the starting files' times out of the present second, ahead of setup.
// Python takes what setup compiled for current while a source keeps its size and
// second, as a quick edit would let it. Nothing built is there yet to look newer.
func (s *pooledTree) age(d *treeFiles) error {
	const step = 2 * time.Second
	recent := time.Now().Add(-step).UnixNano()
	for path, it := range s.origin.files {
		st := s.stamps[path]
		if !plain(it.mode) || st.mtime < recent {
			continue
		}
		then := unix.NsecToTimespec(st.mtime - int64(step))
		err := d.at("touch", path, func(parent int, name string) (err error) {
			if err = unix.UtimesNanoAt(parent, name, []unix.Timespec{then, then}, unix.AT_SYMLINK_NOFOLLOW); err == nil {
				s.stamps[path], err = stampAt(parent, name)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *pooledTree) runSetup(ctx context.Context, setup Setup, t *Tree) error {
	if err := s.fenceAll(ctx); err != nil {
		return err
	}
	if err := setup.Run(ctx, t); err != nil {
		return err
	}
	t.placed = nil
	after := &pooledTree{origin: s.origin, layout: map[string]item{}, stamps: map[string]stamp{}, saved: map[plumbing.Hash][]byte{}}
	err := withFiles(s.treeDir(), func(d *treeFiles) error { return s.recordSetup(d, after) })
	if err == nil {
		err = s.fenceAll(ctx)
	}
	if err != nil {
		return fmt.Errorf("recording what setup made: %w", err)
	}
	s.setup, s.layout, s.stamps, s.saved = setup.id(), after.layout, after.stamps, after.saved
	return nil
}

// recordSetup describes in after what is on disk now.
func (s *pooledTree) recordSetup(d *treeFiles, after *pooledTree) error {
	top, err := d.stamp(".")
	if err != nil {
		return err
	}
	after.layout["."] = item{mode: git.Folder, bySetup: true, perm: cmp.Or(d.perms["."], top.perm())}

	ignore := gitignore.New(s.origin.ignoreFile, d.ignoreFile)
	var visible []string // setup's files that Diff or git would see
	err = d.walk(func(path string, st stamp) (bool, error) {
		it := s.layout[path]
		switch {
		case st.folder() && it.folder():
			it.bySetup, it.perm = st.perm() != s.folderPerm, st.perm()
		case st.folder():
			it = item{mode: git.Folder, bySetup: true, perm: st.perm()}
		case s.untouched(d, path, st), st.links == 1 && st.mode == s.stamps[path].mode && d.holds(path, st, it):
		default:
			tracked := it.mode != 0
			it = item{mode: st.gitMode(), bySetup: true, perm: st.perm()}
			if it.mode != 0 && (tracked || disk.Within(path, ".git") || !ignore.Ignores(path, false)) {
				visible = append(visible, path)
			}
		}
		after.layout[path], after.stamps[path] = it, st
		return true, nil
	})
	if err != nil {
		return err
	}
	return cmp.Or(ignore.Err(), after.save(d, visible))
}

// save notes the content of files, and keeps copies: of starting files first,
// then from the smallest up.
func (s *pooledTree) save(d *treeFiles, paths []string) error {
	slices.SortFunc(paths, func(a, b string) int {
		return cmp.Or(cmp.Compare(s.origin.files[b].mode, s.origin.files[a].mode), cmp.Compare(s.stamps[a].size, s.stamps[b].size))
	})
	room := int64(savedBytes)
	for _, path := range paths {
		it, st := s.layout[path], s.stamps[path]
		var data []byte
		var err error
		fits := st.size <= room
		if fits || path == indexPath {
			data, err = d.read(path, st)
			it.id = plumbing.ComputeHash(plumbing.BlobObject, data)
		} else if st.size <= maxDiffBytes {
			it.id, err = d.blobID(path, st)
		}
		switch {
		case err != nil:
			return err
		case path == indexPath && s.origin.stagesNothing(data):
			delete(s.layout, path)
			delete(s.stamps, path)
			continue
		case fits:
			s.saved[it.id], room = data, room-st.size
		}
		s.layout[path] = it
	}
	return nil
}
