// Package git reads the user's repository, and never writes to it or
// fetches into it.
//
// go-git does the reading. What it cannot find (alternates, reftable, the packs
// of "git maintenance") is asked of the real git, as are bulk reads. A Repo is
// safe for concurrent use and holds no open file or process between calls.
package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
	lru "github.com/hashicorp/golang-lru/v2"

	"replaybench/internal/disk"
)

var (
	// ErrNotRepository means that no repository holds the folder.
	ErrNotRepository = errors.New("not inside a git repository")
	// ErrNoCommit means that a revision names no commit in this clone.
	ErrNoCommit = errors.New("no such commit")
	// ErrMissingObject means that a partial or damaged clone lacks content.
	ErrMissingObject = errors.New("missing git object")
)

// maxReaders bounds memory: each reader loads every pack index.
const maxReaders = 4

// These bound the cache of trees to 32 MiB. A larger tree is read each time.
const keptTrees, largestKeptTree = 4096, 8 << 10

// A Repo is a repository opened for reading. A nil Repo has only the empty
// tree, which the commit "" stands for.
type Repo struct {
	root, gitDir, commonDir string

	// go-git is not safe for concurrent reads, so each caller borrows a reader.
	readers chan *filesystem.Storage
	// trees keeps folders and commits, most of which nearby commits share.
	trees *lru.Cache[plumbing.Hash, Object]
	// tags reads them once, and tagsAt keeps what TagsAt has found.
	tags   func() map[plumbing.Hash][]Tag
	tagsAt sync.Map
}

// Open finds the repository that holds dir. It ignores GIT_DIR and its kin.
func Open(dir string) (*Repo, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %w", dir, ErrNotRepository, err)
	}
	for root := start; ; root = filepath.Dir(root) {
		dotGit := filepath.Join(root, ".git")
		if linked := pointee(dotGit, "gitdir: "); linked != "" {
			if !isGitDir(linked) {
				return nil, fmt.Errorf(`%s: %w: it points to %s; try "git worktree repair"`, dotGit, ErrNotRepository, linked)
			}
			return open(root, linked)
		}
		for _, gitDir := range []string{dotGit, root} {
			if isGitDir(gitDir) && (gitDir == dotGit || filepath.Base(root) != ".git") {
				return open(root, realPath(gitDir))
			}
		}
		if root == filepath.Dir(root) {
			return nil, fmt.Errorf("%s: %w", dir, ErrNotRepository)
		}
	}
}

func open(root, gitDir string) (*Repo, error) {
	r := &Repo{root: root, gitDir: gitDir, commonDir: commonDirOf(gitDir)}
	if format := r.objectFormat(); format != "" && format != "sha1" {
		return nil, fmt.Errorf("%s: the repository uses %s object ids, and only sha1 is supported; use a sha1 copy of it", root, format)
	}
	r.trees, _ = lru.New[plumbing.Hash, Object](keptTrees) // It fails only for a size of 0.
	r.tags = sync.OnceValue(r.readTags)
	r.readers = make(chan *filesystem.Storage, min(maxReaders, runtime.GOMAXPROCS(0)))
	for range cap(r.readers) {
		r.readers <- r.newReader()
	}
	return r, nil
}

func (r *Repo) objectFormat() string {
	text, _ := os.ReadFile(filepath.Join(r.commonDir, "config"))
	if !bytes.Contains(bytes.ToLower(text), []byte("objectformat")) {
		return ""
	}
	out, _ := r.git("rev-parse", "--show-object-format").Output()
	return strings.TrimSpace(string(out))
}

// pointee returns the folder that a one-line file names, or "".
func pointee(file, prefix string) string {
	text, _ := os.ReadFile(file)
	target, found := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	if !found || target == "" {
		return ""
	}
	return resolveFrom(filepath.Dir(file), target)
}

func resolveFrom(dir, target string) string {
	if !filepath.IsAbs(target) {
		target = filepath.Join(dir, target)
	}
	return realPath(target)
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func commonDirOf(gitDir string) string {
	if common := pointee(filepath.Join(gitDir, "commondir"), ""); common != "" {
		return common
	}
	return gitDir
}

func isGitDir(dir string) bool {
	return disk.Exists(dir, "HEAD") && disk.Exists(commonDirOf(dir), "objects") && disk.Exists(commonDirOf(dir), "refs")
}

// Root returns the top of the checkout, or the folder of a bare repository,
// with symlinks resolved.
func (r *Repo) Root() string { return r.root }

// GitDirs returns every folder that holds the repository's history: its git
// dir, the one it shares with linked work trees, and the object folders that it
// borrows from. A sandbox must hide them all.
func (r *Repo) GitDirs() []string {
	stores := []string{filepath.Join(r.commonDir, "objects")}
	for i := 0; i < len(stores); i++ {
		text, _ := os.ReadFile(filepath.Join(stores[i], "info", "alternates"))
		for line := range strings.SplitSeq(string(text), "\n") {
			if store := resolveFrom(stores[i], line); line != "" && line[0] != '#' && !slices.Contains(stores, store) {
				stores = append(stores, store)
			}
		}
	}
	return append(slices.Compact([]string{r.gitDir, r.commonDir}), stores[1:]...)
}

// Shallow reports whether the clone lacks older history.
func (r *Repo) Shallow() bool { return r != nil && disk.Exists(r.commonDir, "shallow") }
