package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/internal/importer/rebuild"
	"replaybench/internal/text"
)

// A catalog is the fixtures that the output folder holds. They are known by their
// source, so the user may rename, move and edit them.
type catalog struct{ imported []imported }

// imported is one of those fixtures.
type imported struct {
	dir string
	fixtures.Source
}

func (h imported) turns() rebuild.Turns { return rebuild.Turns{First: h.FirstTurn, Last: h.LastTurn} }

func openCatalog(out string) (*catalog, error) {
	s := &catalog{}
	if info, err := os.Stat(out); errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder that fixtures can go in; name one with --out", out)
	}
	return s, filepath.WalkDir(out+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.ContainsFunc([]string{".saving-", ".git", ".replaybench"}, func(p string) bool { return strings.HasPrefix(entry.Name(), p) }) &&
			filepath.Clean(path) != filepath.Clean(out):
			return fs.SkipDir
		case entry.Name() != layout.Manifest:
			return nil
		}
		data, err := disk.Read(path, disk.LargestSettings)
		if err == nil {
			s.imported = append(s.imported, imported{filepath.Dir(path), sourceIn(data)})
		}
		return err
	})
}

var sourceBlock = regexp.MustCompile(`(?m)^source:.*(?:\n[ \t].*)*`)

// sourceIn reads only a manifest's source, so that a slip elsewhere does not hide it.
func sourceIn(manifest []byte) fixtures.Source {
	var m struct{ Source fixtures.Source }
	if yaml.Unmarshal(manifest, &m) != nil {
		_ = yaml.Unmarshal(sourceBlock.Find(manifest), &m)
	}
	return m.Source
}

func (s *catalog) of(session string) []imported {
	return slices.DeleteFunc(slices.Clone(s.imported), func(h imported) bool { return h.Session != session })
}

// identity names a session for good. A short id, such as a file's name, may be
// shared, so the first prompt is added to it.
func identity(s *session.Session, firstPrompt string) string {
	const shortestUnique = 20
	if len(s.ID) >= shortestUnique {
		return s.ID
	}
	return strings.TrimPrefix(s.ID+"-"+text.Hash(firstPrompt)[:8], "-")
}

var (
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
	// dangling matches the end of a name, with any words that lead up to what was cut off.
	dangling = regexp.MustCompile(`(?:-(?:a|an|the|and|or|of|for|to|from|with|under|per))*-$`)
)

// claim returns a free folder that is named after the first words of a title.
func (s *catalog) claim(out, title string, source fixtures.Source) string {
	const longest = 40
	name := ""
	for word := range strings.FieldsSeq(notInName.ReplaceAllString(strings.ToLower(strings.ReplaceAll(title, "'", "")), " ")) {
		if len(name)+len(word) > longest {
			break
		}
		name += word + "-"
	}
	if name = dangling.ReplaceAllString(name, ""); name == "" {
		name = "case"
	}
	dir := filepath.Join(out, name)
	for n := 2; s.taken(dir); n++ {
		dir = filepath.Join(out, fmt.Sprintf("%s-%d", name, n))
	}
	s.imported = append(s.imported, imported{dir, source})
	return dir
}

// taken also looks in subfolders, since a suite refuses two cases of one name.
func (s *catalog) taken(dir string) bool {
	_, err := os.Lstat(dir)
	return err == nil || slices.ContainsFunc(s.imported, func(h imported) bool { return filepath.Base(h.dir) == filepath.Base(dir) })
}
