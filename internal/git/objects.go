package git

import (
	"io"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// An Object is a git object's type and content. Data must not be modified.
type Object struct {
	Type plumbing.ObjectType
	Data []byte
}

func (r *Repo) newReader() *filesystem.Storage {
	files := dotgit.NewRepositoryFilesystem(osfs.New(r.gitDir), osfs.New(r.commonDir))
	return filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(4*cache.MiByte), filesystem.Options{KeepDescriptors: true})
}

// BulkRead is the number of objects from which the real git, if installed, is
// asked first: it inflates them in less time than go-git, start-up included.
const BulkRead = 1000

// Objects reads objects by id. A call may start a process, so ask for many at
// a time. An absent object gives ErrMissingObject.
func (r *Repo) Objects(ids []plumbing.Hash) (map[plumbing.Hash]Object, error) {
	objects := make(map[plumbing.Hash]Object, len(ids))
	var missing []plumbing.Hash
	for _, id := range ids {
		if object, found := r.trees.Get(id); found {
			objects[id] = object
		} else {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return objects, nil
	}
	if len(missing) < BulkRead || r.readWithGit(missing, objects) != nil {
		if rest := r.readWithGoGit(missing, objects); len(rest) > 0 {
			if err := r.readWithGit(rest, objects); err != nil {
				return nil, err
			}
		}
	}
	for _, id := range missing {
		if objects[id].Type != plumbing.BlobObject && len(objects[id].Data) <= largestKeptTree {
			r.trees.Add(id, objects[id])
		}
	}
	return objects, nil
}

// readWithGoGit reads up to the first failure and returns the ids left. It does
// not try them, because go-git takes long over each object that it cannot find.
func (r *Repo) readWithGoGit(ids []plumbing.Hash, into map[plumbing.Hash]Object) []plumbing.Hash {
	reader := <-r.readers
	defer func() {
		_ = reader.Close()
		r.readers <- reader
	}()
	for i, id := range ids {
		object, err := readObject(reader, id)
		if err != nil {
			return ids[i:]
		}
		into[id] = object
	}
	return nil
}

func readObject(reader *filesystem.Storage, id plumbing.Hash) (Object, error) {
	encoded, err := reader.EncodedObject(plumbing.AnyObject, id)
	if err != nil {
		return Object{}, err
	}
	content, err := encoded.Reader()
	if err != nil {
		return Object{}, err
	}
	defer content.Close()
	object := Object{Type: encoded.Type(), Data: make([]byte, encoded.Size())}
	_, err = io.ReadFull(content, object.Data)
	return object, err
}
