package git

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// A Tag is one on a commit or on an ancestor of it.
type Tag struct {
	Name      string
	Annotated bool
	// Behind is about how many commits lie between the two. It is exact where history is linear.
	Behind int
}

// These bound the search for tags, which is only after the newest ones.
const mostTags, farthestTag = 10, 5000

// TagsAt returns the nearest tags at or before a commit, given by its id, the nearest
// first. What cannot be read, such as the history of a shallow clone, has none.
func (r *Repo) TagsAt(commit plumbing.Hash) (tags []Tag) {
	if r == nil || commit.IsZero() || len(r.tags()) == 0 {
		return nil
	}
	if known, found := r.tagsAt.Load(commit); found {
		return known.([]Tag)
	}
	queue, seen := []plumbing.Hash{commit}, map[plumbing.Hash]bool{commit: true}
	for behind := 0; behind < min(len(queue), farthestTag) && len(tags) < mostTags; behind++ {
		for _, tag := range r.tags()[queue[behind]] {
			tag.Behind = behind
			tags = append(tags, tag)
		}
		for _, parent := range r.parents(queue[behind]) {
			if !seen[parent] {
				queue, seen[parent] = append(queue, parent), true
			}
		}
	}
	r.tagsAt.Store(commit, tags)
	return tags
}

func (r *Repo) parents(commit plumbing.Hash) (parents []plumbing.Hash) {
	objects, _ := r.Objects([]plumbing.Hash{commit})
	headers, _, _ := bytes.Cut(objects[commit].Data, []byte("\n\n"))
	for line := range bytes.Lines(headers) {
		if id, found := bytes.CutPrefix(line, []byte("parent ")); found {
			parents = append(parents, plumbing.NewHash(string(bytes.TrimSpace(id))))
		}
	}
	return parents
}

// readTags returns the repository's tags, by the commit that each is on.
func (r *Repo) readTags() map[plumbing.Hash][]Tag {
	var refs []*plumbing.Reference
	reader := <-r.readers
	if all, err := reader.IterReferences(); err == nil {
		_ = all.ForEach(func(ref *plumbing.Reference) error {
			if ref.Name().IsTag() && ref.Type() == plumbing.HashReference && ref.Name().Validate() == nil {
				refs = append(refs, ref)
			}
			return nil
		})
	}
	r.readers <- reader
	slices.SortFunc(refs, func(a, b *plumbing.Reference) int { return cmp.Compare(a.Name(), b.Name()) })
	tags := map[plumbing.Hash][]Tag{}
	for _, ref := range refs {
		if commit, _, err := r.commit(ref.Hash().String()); err == nil {
			tags[commit] = append(tags[commit], Tag{Name: ref.Name().Short(), Annotated: commit != ref.Hash()})
		}
	}
	return tags
}
