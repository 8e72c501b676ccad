package worktree

import (
	"bytes"
	"fmt"
	"maps"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"replaybench/internal/git"
	"replaybench/internal/git/patch"
)

const (
	identity = "replaybench <replaybench@example.invalid>"
	// A fixed time keeps the id of a commit of the same files the same.
	commitTime = "946684800 +0000"

	// The objects lie in many small packs, which git must not start to merge.
	gitConfig = `[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	autocrlf = false
[user]
	name = replaybench
	email = replaybench@example.invalid
[commit]
	gpgsign = false
[gc]
	auto = 0
[maintenance]
	auto = false
`
	// Files are written as they are stored, so git must convert none of them.
	gitAttributes = "* -text -filter -ident -working-tree-encoding\n"
)

// commitFiles makes a root commit of the starting files.
func (o *origin) commitFiles() plumbing.Hash {
	text := fmt.Appendf(nil, "tree %s\nauthor %s %s\ncommitter %[2]s %[3]s\n\nStarting files\n", o.addTree("", o.sorted()), identity, commitTime)
	return o.add(plumbing.CommitObject, text)
}

// addTree makes the tree of the sorted paths, which all begin with prefix. Whole
// paths sort in the order that git asks of a tree's entries.
func (o *origin) addTree(prefix string, paths []string) plumbing.Hash {
	var tree []byte
	for len(paths) > 0 {
		name, _, isFolder := strings.Cut(paths[0][len(prefix):], "/")
		it, n := o.files[paths[0]], 1
		if isFolder {
			below := prefix + name + "/"
			for n < len(paths) && strings.HasPrefix(paths[n], below) {
				n++
			}
			it = item{mode: git.Folder, id: o.addTree(below, paths[:n])}
		}
		tree = append(fmt.Appendf(tree, "%o %s\x00", it.mode, name), it.id[:]...)
		paths = paths[n:]
	}
	return o.add(plumbing.TreeObject, tree)
}

// layOut lists everything in a fresh tree: the starting files and their .git.
func (o *origin) layOut() {
	folders := map[string]item{".git/hooks": {mode: git.Folder}}
	for name := range o.files {
		addFoldersAbove(folders, name)
	}
	o.layout, o.packs = maps.Clone(o.files), planPacks(o)
	addGitFile := func(name string, id plumbing.Hash) {
		o.layout[name] = item{mode: patch.Regular, id: id}
		addFoldersAbove(folders, name)
	}
	for _, p := range o.packs {
		addGitFile(p.dataPath, plumbing.ZeroHash)
		addGitFile(p.indexPath, plumbing.ZeroHash)
	}
	head := o.commit.String() + "\n"
	texts := map[string]string{
		".git/HEAD": "ref: refs/heads/main\n", ".git/refs/heads/main": head,
		".git/config": gitConfig, ".git/info/attributes": gitAttributes,
	}
	if headers, _, _ := bytes.Cut(o.objects[o.commit].Data, []byte("\n\n")); bytes.Contains(headers, []byte("\nparent ")) {
		texts[".git/shallow"] = head
	}
	for name, text := range texts {
		addGitFile(name, o.add(plumbing.BlobObject, []byte(text)))
	}
	maps.Copy(o.layout, folders)
}

func addFoldersAbove(folders map[string]item, name string) {
	for dir := parentOf(name); dir != "." && folders[dir].mode == 0; dir = parentOf(dir) {
		folders[dir] = item{mode: git.Folder}
	}
}
