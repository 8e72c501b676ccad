package importer

import (
	"bytes"
	"cmp"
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
type catalog struct {
	bySession map[string][]*imported
	// byMark lacks the fixtures in unread, whose sessions are read only when a log is new.
	byMark map[mark][]*imported
	unread []*imported
	// names holds the folders' names, and lastSuffix the number that each was last given.
	names      map[string]bool
	lastSuffix map[string]int
	// byResult holds the first case of each result commit.
	byResult map[string]*imported
}

// imported is one of those fixtures.
type imported struct {
	dir string
	fixtures.Source
	// draft is set for one that is not saved yet.
	draft *draft
}

func (h *imported) turns() rebuild.Turns { return rebuild.Turns{First: h.FirstTurn, Last: h.LastTurn} }

func openCatalog(out string) (*catalog, error) {
	s := &catalog{
		bySession: map[string][]*imported{}, byMark: map[mark][]*imported{}, names: map[string]bool{}, lastSuffix: map[string]int{}, byResult: map[string]*imported{},
	}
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
			h := &imported{dir: filepath.Dir(path), Source: sourceIn(data)}
			s.list(h)
			s.unread = append(s.unread, h)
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

// marked returns the cases that replay a call.
func (s *catalog) marked(m mark) []*imported {
	for _, h := range s.unread {
		// One whose session cannot be read is still known by its source.
		if log, err := disk.ReadText(filepath.Join(h.dir, layout.Session), disk.LargestRecord); err == nil && h.Session != "" {
			if conversation, err := session.ReadLog(bytes.NewReader(log)); err == nil {
				s.index(h, conversation.Turns())
			}
		}
	}
	s.unread = nil
	return slices.DeleteFunc(slices.Clone(s.byMark[m]), (*imported).isWithdrawn)
}

func (h *imported) isWithdrawn() bool { return h.draft != nil && h.draft.withdrawn }

func (s *catalog) index(h *imported, turns []session.Turn) {
	for _, turn := range turns {
		edits, others := bothMarks(turn, h.Session)
		for _, m := range slices.Concat(edits, others) {
			s.byMark[m] = append(s.byMark[m], h)
		}
	}
}

// add gives a draft its folder. turns are those that it replays, as recorded.
func (s *catalog) add(out string, d *draft, turns []session.Turn) {
	d.Dir = s.claim(out, d.fixture.Description)
	h := &imported{d.Dir, d.fixture.Source, d}
	s.list(h)
	s.index(h, turns)
}

func (s *catalog) list(h *imported) {
	s.bySession[h.Session] = append(s.bySession[h.Session], h)
	s.names[filepath.Base(h.dir)] = true
	s.byResult[h.ResultCommit] = cmp.Or(s.byResult[h.ResultCommit], h)
}

// withdraw takes a draft back, and frees its name.
func (s *catalog) withdraw(h *imported) {
	h.draft.withdrawn, s.names[filepath.Base(h.dir)] = true, false
	s.bySession[h.Session] = slices.DeleteFunc(s.bySession[h.Session], (*imported).isWithdrawn)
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
func (s *catalog) claim(out, title string) string {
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
	for s.taken(dir) {
		s.lastSuffix[name] = max(s.lastSuffix[name], 1) + 1
		dir = filepath.Join(out, fmt.Sprintf("%s-%d", name, s.lastSuffix[name]))
	}
	return dir
}

// taken also looks in subfolders, since a suite refuses two cases of one name.
func (s *catalog) taken(dir string) bool {
	_, err := os.Lstat(dir)
	return err == nil || s.names[filepath.Base(dir)]
}
