package compare_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/rogpeppe/go-internal/txtar"

	"replaybench/fixtures/formats"
	"replaybench/internal/git/linediff"
	"replaybench/internal/testkit/testenv"
	"replaybench/internal/view/sketch"
)

// A sample is one real change.
type sample struct {
	// id is a hash in hex.
	id, name      string
	before, after files
	// solution is another right answer, as changes to before.
	solution files
	code     []string
}

// heldOut splits the samples in two by their hashes.
func (s sample) heldOut() bool { return strings.ContainsAny(s.id[:1], "13579bdf") }

// sessionSamples returns each turn of the public sessions that edits code.
func sessionSamples(t *testing.T) []sample {
	t.Helper()
	logs, err := filepath.Glob(testenv.Data(t, "public") + "/*/*.*[^t]")
	must(t, err)
	var samples []sample
	for _, log := range logs {
		s, err := formats.Read(log)
		must(t, err)
		turns := s.Turns()
		for i := range turns {
			name := fmt.Sprintf("%s turn %d", filepath.Base(log), i+1)
			drawn := sketch.Of(turns[i:i+1], s.Dir)
			samples = append(samples, sample{id: fmt.Sprintf("%x", sha256.Sum256([]byte(name))), name: name, before: drawn.Start, after: drawn.After[0]})
		}
	}
	return editingCode(samples)
}

// gitSyncHead is the commit of github.com/entireio/git-sync whose history is used.
const gitSyncHead = "298c7f1f1be36eea6401f9cc61701549ecee2983"

// commitSamples returns each commit of git-sync that has one parent and edits code.
func commitSamples(t *testing.T) []sample {
	t.Helper()
	clone := os.Getenv("REPLAYBENCH_TEST_GIT_SYNC")
	if clone == "" {
		t.Skip("REPLAYBENCH_TEST_GIT_SYNC does not name a clone of github.com/entireio/git-sync")
	}
	repo, err := git.PlainOpen(clone)
	must(t, err)
	history, err := repo.Log(&git.LogOptions{From: plumbing.NewHash(gitSyncHead)})
	must(t, err)
	solutions, err := txtar.ParseFile(filepath.Join("testdata", "solutions.txtar"))
	must(t, err)
	var samples []sample
	must(t, history.ForEach(func(commit *object.Commit) error {
		if commit.NumParents() == 1 {
			samples = append(samples, commitSample(t, commit, solutions))
		}
		return nil
	}))
	return editingCode(samples)
}

func commitSample(t *testing.T, commit *object.Commit, solutions *txtar.Archive) sample {
	t.Helper()
	parent, err := commit.Parent(0)
	must(t, err)
	from, err := parent.Tree()
	must(t, err)
	to, err := commit.Tree()
	must(t, err)
	s := sample{id: commit.Hash.String(), name: commit.Hash.String()[:7], before: files{}, after: files{}, solution: files{}}
	read := func(path string) {
		for tree, into := range map[*object.Tree]files{from: s.before, to: s.after} {
			if file, err := tree.File(path); err == nil {
				into[path], err = file.Contents()
				must(t, err)
			}
		}
	}
	changes, err := object.DiffTree(from, to)
	must(t, err)
	for _, change := range changes {
		read(max(change.From.Name, change.To.Name))
	}
	for _, section := range solutions.Files {
		if path, ok := strings.CutPrefix(section.Name, s.name+" "); ok {
			read(path)
			s.solution[path] = applyScript(t, s.before[path], string(section.Data))
		}
	}
	return s
}

// applyScript follows the commands that testdata/solutions.txtar describes.
func applyScript(t *testing.T, content, script string) string {
	t.Helper()
	lines := append([]string{""}, linediff.Split(content)...)
	at := 0
	for line := range strings.Lines(script) {
		if text, ok := strings.CutPrefix(line, "+"); ok {
			lines[at] += text
			continue
		}
		parts := strings.Split(strings.TrimSuffix(line, "\n"), "|")
		command := strings.Fields(parts[0])
		first, err := strconv.Atoi(command[1])
		must(t, err)
		at, err = strconv.Atoi(command[len(command)-1])
		must(t, err)
		switch command[0] {
		case "cut":
			clear(lines[first : at+1])
		case "sub":
			if !strings.Contains(lines[at], parts[1]) {
				t.Fatalf("%q does not fit", line)
			}
			lines[at] = strings.Replace(lines[at], parts[1], parts[2], 1)
		}
	}
	return strings.Join(lines, "")
}

func editingCode(samples []sample) []sample {
	for i, s := range samples {
		samples[i].code = s.findCode()
	}
	return slices.DeleteFunc(samples, func(s sample) bool { return len(s.code) == 0 })
}

// findCode returns the source files, tests aside, in which the sample changes more
// than spacing and comments.
func (s sample) findCode() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.before.with(s.after))), func(path string) bool {
		isSource := slices.Contains([]string{".go", ".ts", ".tsx", ".js", ".py", ".rs"}, filepath.Ext(path))
		return !isSource || strings.Contains(path, "test") || bare(s.before[path]) == bare(s.after[path])
	})
}

func bare(source string) string {
	return strings.Join(strings.Fields(lineComment.ReplaceAllString(source, "")), "")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
