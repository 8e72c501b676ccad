package git

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"
)

// Resolve returns the full id of the commit that rev names, in any syntax that
// git knows. It gives ErrNoCommit if this clone has no such commit.
func (r *Repo) Resolve(rev string) (string, error) {
	id, _, err := r.commit(rev)
	if err != nil {
		return "", err
	}
	return id.String(), nil
}

// commit returns the id and the content of the commit that rev names.
func (r *Repo) commit(rev string) (plumbing.Hash, Object, error) {
	if r == nil {
		return plumbing.ZeroHash, Object{}, fmt.Errorf("%w %q: there is no repository", ErrNoCommit, rev)
	}
	id, err := r.objectID(rev)
	for err == nil {
		var objects map[plumbing.Hash]Object
		if objects, err = r.Objects([]plumbing.Hash{id}); err != nil {
			break
		}
		switch object := objects[id]; object.Type {
		case plumbing.CommitObject:
			return id, object, nil
		case plumbing.TagObject:
			id = firstHeader(object)
		default:
			err = fmt.Errorf("it is a %s", object.Type)
		}
	}
	_, refused := errors.AsType[*exec.ExitError](err)
	if refused || errors.Is(err, ErrMissingObject) {
		return id, Object{}, fmt.Errorf("%w %q in %s", ErrNoCommit, rev, r.root)
	}
	return id, Object{}, fmt.Errorf("%w %q in %s: %w", ErrNoCommit, rev, r.root, err)
}

// firstHeader returns the tree of a commit, or the target of a tag.
func firstHeader(object Object) plumbing.Hash {
	line, _, _ := bytes.Cut(object.Data, []byte("\n"))
	_, id, _ := bytes.Cut(line, []byte(" "))
	return plumbing.NewHash(string(id))
}

// objectID leaves all but full ids and plain names to git: go-git takes an
// ambiguous prefix for a match, and skips syntax that it does not implement.
func (r *Repo) objectID(rev string) (plumbing.Hash, error) {
	if plumbing.IsHash(rev) {
		return plumbing.NewHash(rev), nil
	}
	if rev == "" || strings.HasPrefix(rev, "-") || strings.HasPrefix(rev, "^") {
		return plumbing.ZeroHash, errors.New("it is not a revision")
	}
	if id, found := r.reference(rev); found {
		return id, nil
	}
	out, err := r.git("rev-parse", "--verify", "--quiet", rev).Output()
	return plumbing.NewHash(strings.TrimSpace(string(out))), err
}

func (r *Repo) reference(name string) (plumbing.Hash, bool) {
	if name != "HEAD" && plumbing.NewTagReferenceName(name).Validate() != nil {
		return plumbing.ZeroHash, false
	}
	reader := <-r.readers
	defer func() { r.readers <- reader }()
	for _, rule := range plumbing.RefRevParseRules {
		ref, err := storer.ResolveReference(reader, plumbing.ReferenceName(fmt.Sprintf(rule, name)))
		if err == nil && !ref.Hash().IsZero() {
			return ref.Hash(), true
		}
	}
	return plumbing.ZeroHash, false
}
