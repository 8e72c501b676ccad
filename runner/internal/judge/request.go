package judge

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"replaybench/fixtures"
	"replaybench/internal/git/patch"
	"replaybench/internal/text"
	"replaybench/internal/text/words"
	"replaybench/runner/internal/trial"
)

//go:embed *.txt
var wording embed.FS

var templates = template.Must(template.ParseFS(wording, "*.txt"))

// Wording is a digest of how a judge is asked. Its verdicts stand only as long as that does.
func Wording() string {
	judge, _ := wording.ReadFile("judge.txt")
	parts, _ := wording.ReadFile("parts.txt")
	return text.Hash(string(judge) + string(parts))
}

// longestDiff is the most bytes of a diff that a request holds. A longer one is a
// file in the judge's tree.
const longestDiff = 60 << 10

// A request is the material of one question, as the templates take it.
type request struct {
	trial.Stretch
	Earlier      string
	Turns        []turn
	Requirements []fixtures.Requirement
	Checks       []FailedCheck
	// Diff is the whole diff, or with DiffFile the names of its files.
	Diff, DiffFile string
	// Note is for a question that is asked again, and says why.
	Note string
	// Code is in every marker. It is a hash of all the material, so none of that can hold it.
	Code string
}

type turn struct{ Name, Text string }

// A FailedCheck is one in which only tests of the recording's fail.
type FailedCheck struct {
	Output string
	Tests  []string
}

// newRequest returns the request on a change, and any files that the judge's tree needs for it.
func newRequest(q question, changes []patch.Change) (*request, map[string]string) {
	r := &request{Stretch: q.Stretch, Earlier: q.Earlier, Requirements: q.requirements, Checks: q.checks, Diff: readable(changes)}
	for i, prompt := range q.Prompts {
		r.Turns = append(r.Turns, turn{fmt.Sprint("turn ", q.First+i), prompt})
	}
	r.Code = text.Hash(fmt.Sprintf("%+v", withoutPositions(*r)))
	if len(r.Diff) <= longestDiff {
		return r, nil
	}
	r.DiffFile = "change-" + r.Code + ".diff"
	files := map[string]string{r.DiffFile: r.Diff}
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	r.Diff = words.List(paths, 300)
	return r, files
}

// withoutPositions keeps a request the same wherever its fixture lies.
func withoutPositions(r request) request {
	r.Requirements = slices.Clone(r.Requirements)
	for i := range r.Requirements {
		r.Requirements[i].Position = ""
	}
	return r
}

// readable returns a diff without the content of its binary files.
func readable(changes []patch.Change) string {
	var diff strings.Builder
	for entry := range patch.Split(patch.Format(changes)) {
		header, _, binary := bytes.Cut(entry, []byte(patch.BinaryMark))
		if diff.Write(header); binary {
			diff.WriteString("\nBinary files differ\n")
		}
	}
	return strings.TrimSuffix(diff.String(), "\n")
}

// Open and Close return the markers around a piece of material.
func (r *request) Open(name string) string { return "=== BEGIN " + name + " " + r.Code + " ===" }

func (r *request) Close(name string) string { return "=== END " + name + " " + r.Code + " ===" }

// Suffix is what the names of instruction files end with in the judge's tree.
func (*request) Suffix() string { return inertSuffix }

func (r *request) text(role string) (string, error) {
	var out strings.Builder
	err := templates.ExecuteTemplate(&out, role+".txt", r)
	return strings.ToValidUTF8(out.String(), "\uFFFD"), err
}
