package worktree

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"

	"replaybench/internal/disk"
	"replaybench/internal/git"
	"replaybench/internal/git/patch"
	"replaybench/internal/git/pathglob"
	"replaybench/internal/text/words"
)

// A checkout differs from what git stores in three ways that builds rely on: line
// ends, the content of LFS files, and the files of submodules. Diffs are always of
// what git stores.

// largestLFS bounds a file that is taken from the clone's LFS store.
const largestLFS = 1 << 30

var lfsPointer = regexp.MustCompile(`\Aversion https://git-lfs\S+\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n`)

// readAttributes reads the starting files' rules, if any of them converts a file.
func (o *origin) readAttributes() error {
	var rules []gitattributes.MatchAttribute
	var names []string
	for name := range o.files {
		if path.Base(name) == ".gitattributes" {
			names = append(names, name)
		}
	}
	// A deeper file's rules come later, and so win.
	slices.SortFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	converts, macros := false, map[string][]gitattributes.Attribute{}
	for _, name := range names {
		file, err := o.file(name)
		if err != nil {
			return err
		}
		folders := strings.Split(name, "/")
		for line := range strings.Lines(string(ignoreText(file))) {
			// Git passes over a line that it cannot read.
			rule, err := gitattributes.ParseAttributesLine(line, folders[:len(folders)-1], len(folders) == 1)
			if err != nil {
				continue
			}
			converts = converts || strings.Contains(line, "eol=crlf") || strings.Contains(line, "filter=lfs")
			var expanded []gitattributes.Attribute
			for _, a := range rule.Attributes {
				if expanded = append(expanded, a); a.IsSet() {
					expanded = append(expanded, macros[a.Name()]...)
				}
			}
			if rule.Attributes = expanded; rule.Pattern == nil {
				macros[rule.Name] = expanded
			} else {
				rules = append(rules, rule)
			}
		}
	}
	if converts {
		o.attributes = rules
	}
	return nil
}

// conversion says whether a file is checked out with CRLF, or through LFS.
func (o *origin) conversion(name string) (crlf, lfs bool) {
	text := true
	for _, rule := range o.attributes {
		if !rule.Pattern.Match(strings.Split(name, "/")) {
			continue
		}
		for _, a := range rule.Attributes {
			switch a.Name() {
			case "eol":
				crlf = a.IsValueSet() && a.Value() == "crlf"
			case "filter":
				lfs = a.IsValueSet() && a.Value() == "lfs"
			case "text":
				text = !a.IsUnset()
			case "binary":
				text = text && !a.IsSet()
			}
		}
	}
	return crlf && text, lfs
}

// lfsObject returns the file in the clone that holds what a pointer stands for. The
// first result is false if the file is no pointer, and the second is empty if the clone lacks it.
func (o *origin) lfsObject(file *patch.File) (isPointer bool, object string) {
	match := lfsPointer.FindSubmatch(file.Data[:min(len(file.Data), 1024)])
	if match == nil || o.key.repo == nil {
		return match != nil, ""
	}
	id := string(match[1])
	object = filepath.Join(o.key.repo.CommonDir(), "lfs", "objects", id[:2], id[2:4], id)
	if info, err := os.Stat(object); err != nil || info.Size() > largestLFS {
		return true, ""
	}
	return true, object
}

// smudge returns a file as it is checked out.
func (o *origin) smudge(name string, file *patch.File) *patch.File {
	if file == nil || o.attributes == nil || !plain(cmp.Or(file.Mode, patch.Regular)) {
		return file
	}
	switch crlf, lfs := o.conversion(name); {
	case lfs:
		if _, object := o.lfsObject(file); object != "" {
			if data, err := disk.Read(object, largestLFS); err == nil {
				return &patch.File{Mode: file.Mode, Data: data}
			}
		}
	case crlf && !file.Binary() && !bytes.Contains(file.Data, []byte("\r")):
		return &patch.File{Mode: file.Mode, Data: bytes.ReplaceAll(file.Data, []byte("\n"), []byte("\r\n"))}
	}
	return file
}

// clean returns a file as git would store it. stored is what git has now, and may be nil.
// A changed LFS file keeps its content, since no store would have that.
func (o *origin) clean(name string, file, stored *patch.File) *patch.File {
	if file == nil || o.attributes == nil || !plain(file.Mode) {
		return file
	}
	switch crlf, lfs := o.conversion(name); {
	case lfs && stored != nil && bytes.Contains(stored.Data, fmt.Appendf(nil, "oid sha256:%x\n", sha256.Sum256(file.Data))):
		return &patch.File{Mode: file.Mode, Data: stored.Data}
	case crlf && !file.Binary() && (stored == nil || !bytes.Contains(stored.Data, []byte("\r"))):
		return &patch.File{Mode: file.Mode, Data: bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))}
	}
	return file
}

// convert gives the layout's files their checked-out form, and returns the lines of
// .git/info/attributes that make git agree.
func (o *origin) convert() (attributes string, err error) {
	var absent []string
	for i := 0; o.attributes != nil && i < len(o.sorted()); i++ {
		name := o.sorted()[i]
		it := o.files[name]
		crlf, lfs := o.conversion(name)
		if !plain(it.mode) || !crlf && !lfs {
			continue
		}
		file, err := o.file(name)
		if err != nil {
			return "", err
		}
		switch isPointer, object := o.lfsObject(file); {
		case lfs && object != "":
			// Its id is made up, which spares reading it. Its time is in the past, so that git trusts its index.
			it.id, it.mtime = plumbing.ComputeHash(plumbing.BlobObject, []byte(object)), time.Now().Add(-2*time.Second).UnixNano()
			o.elsewhere[it.id] = func() ([]byte, error) { return disk.Read(object, largestLFS) }
		case lfs && isPointer:
			absent = append(absent, name)
		case !lfs:
			it.id = o.add(plumbing.BlobObject, o.smudge(name, file).Data)
			attributes += fmt.Sprintf("%q text=auto eol=crlf\n", "/"+pathglob.Literal(name))
		}
		o.layout[name] = it
	}
	if absent != nil {
		o.lacks = append(o.lacks, "the Git LFS content of "+words.List(absent, 3)+` is not in your clone, or is over 1 GiB, so trials get a pointer (run "git lfs fetch --all")`)
	}
	return attributes, nil
}

// addSubmodule lays out the files of the submodule at name, if its commit is to be found in one of dirs.
func (o *origin) addSubmodule(name string, commit plumbing.Hash, dirs ...string) {
	for _, dir := range dirs {
		// In an empty folder, Open finds the repository above.
		repo, err := git.Open(dir)
		if err != nil || !disk.Same(repo.Root(), dir) {
			continue
		}
		snapshot, err := repo.Snapshot(commit.String())
		if err != nil {
			continue
		}
		for _, e := range snapshot.Files {
			inside := name + "/" + e.Path
			if patch.CheckPath(inside) != nil {
				continue
			}
			o.layout[inside] = item{mode: e.Mode, id: e.ID}
			if e.Mode == patch.Submodule {
				o.addSubmodule(inside, e.ID, submoduleDirs(repo, e.Path)...)
				continue
			}
			o.elsewhere[e.ID] = func() ([]byte, error) {
				objects, err := repo.Objects([]plumbing.Hash{e.ID})
				return objects[e.ID].Data, err
			}
		}
		return
	}
	o.lacks = append(o.lacks, fmt.Sprintf(`your clone lacks commit %.7s of the submodule %s, so trials get an empty folder (run "git submodule update --init --recursive")`, commit, name))
}

// submoduleDirs returns where a clone may keep the submodule at a path.
func submoduleDirs(repo *git.Repo, name string) []string {
	if repo == nil {
		return nil
	}
	return []string{filepath.Join(repo.Root(), name), filepath.Join(repo.CommonDir(), "modules", name)}
}

// Lacks says, in sentences, what a checkout of the user's would have and this tree has not.
func (t *Tree) Lacks() []string { return t.pooledTree.origin.lacks }
