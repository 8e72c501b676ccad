package worktree

import (
	"fmt"
	"maps"
	"slices"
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
	// Git must convert no file but those that were converted as they were written.
	gitAttributes = "* -text -filter -ident -working-tree-encoding\n"
)

// makeHistory commits the starting files, unless the origin has its commit, and returns the
// files of the tags. Builds take their version from "git describe", so the nearest tag
// lies as far back as it really does. Every commit has the same files, and no tag its message.
func (o *origin) makeHistory(tags []git.Tag) (refs map[string]string) {
	refs = map[string]string{}
	behind := make([]int, len(tags))
	for i := range tags {
		if behind[i] = tags[0].Behind; i > 0 {
			behind[i] = behind[i-1] + min(tags[i].Behind-tags[i-1].Behind, 1)
		}
	}
	commits := []plumbing.Hash{o.commit}
	if o.commit.IsZero() {
		tree, parent := o.addTree("", o.sorted()), ""
		commits = make([]plumbing.Hash, slices.Max(append(behind, 0))+1)
		for i := range slices.Backward(commits) {
			text := fmt.Appendf(nil, "tree %s\n%sauthor %s %s\ncommitter %[3]s %[4]s\n\nStarting files\n", tree, parent, identity, commitTime)
			commits[i] = o.add(plumbing.CommitObject, text)
			parent = "parent " + commits[i].String() + "\n"
		}
		o.commit = commits[0]
	}
	for i, tag := range tags {
		id := commits[behind[i]]
		if tag.Annotated {
			id = o.add(plumbing.TagObject, fmt.Appendf(nil, "object %s\ntype commit\ntag %s\ntagger %s %s\n\n%[2]s\n", id, tag.Name, identity, commitTime))
		}
		refs[".git/refs/tags/"+tag.Name] = id.String() + "\n"
	}
	return refs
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
func (o *origin) layOut(refs map[string]string, bareSubmodules bool) error {
	o.layout, o.packs = maps.Clone(o.files), planPacks(o)
	converted, err := o.convert()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(o.submodules)) {
		if !bareSubmodules {
			o.addSubmodule(name, o.submodules[name].id, submoduleDirs(o.key.repo, name)...)
		}
	}
	folders := map[string]item{".git/hooks": {mode: git.Folder}}
	for name := range o.layout {
		addFoldersAbove(folders, name)
	}
	maps.DeleteFunc(folders, func(name string, _ item) bool { return o.layout[name].mode == patch.Submodule })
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
		".git/config": gitConfig, ".git/info/attributes": gitAttributes + converted,
	}
	maps.Copy(texts, refs)
	headers, _, _ := strings.Cut(string(o.objects[o.commit].Data), "\n\n")
	if _, parent, hasParent := strings.Cut(headers, "\nparent "); hasParent && o.objects[plumbing.NewHash(parent[:min(len(parent), 40)])].Data == nil {
		texts[".git/shallow"] = head
	}
	for name, text := range texts {
		addGitFile(name, o.add(plumbing.BlobObject, []byte(text)))
	}
	maps.Copy(o.layout, folders)
	return nil
}

func addFoldersAbove(folders map[string]item, name string) {
	for dir := parentOf(name); dir != "." && folders[dir].mode == 0; dir = parentOf(dir) {
		folders[dir] = item{mode: git.Folder}
	}
}
