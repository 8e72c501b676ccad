// Package layout names what a run folder holds.
package layout

import (
	"fmt"
	"regexp"
	"strings"

	"replaybench/internal/resume"
)

// Schema is the version of the run folder's format.
const Schema = "replaybench/run/v1"

// What stands at the top of a run folder, and Session in a trial's.
const (
	Run      = "run.json"
	Journal  = "journal.jsonl"
	JUnit    = "junit.xml"
	Markdown = "report.md"
	HTML     = "report.html"
	Cases    = "cases"
	Trials   = "trials"
	Session  = "session.jsonl"
)

// CaseDir returns the folder of a case's copy of its fixture.
func CaseDir(suite, name string) string { return Cases + "/" + slug(suite) + "/" + slug(name) }

// TrialDir returns the folder of a trial. kind is its role, or "stored", and
// errorNumber counts the errors at this index from 1; it is 0 for a scored trial.
func TrialDir(suite, name, model, kind string, index, errorNumber int) string {
	dir := fmt.Sprintf("%s/%s/%s/%s-%s-%d", Trials, slug(suite), slug(name), kind, slug(model), index)
	if errorNumber > 0 {
		dir += fmt.Sprintf("-error-%d", errorNumber)
	}
	return dir
}

// Diff returns the name, in a trial's folder, of the diff after a turn.
func Diff(turn int, last bool) string {
	if last {
		return "final.diff"
	}
	return fmt.Sprintf("turns/%d.diff", turn)
}

// Artifact stores refuse many characters, and some file systems fold case.
var unsafe = regexp.MustCompile(`[^a-z0-9._-]+|^\.|\.$`)

// slug returns a name that any file system takes, and no other name shares.
func slug(name string) string {
	const longest = 80
	safe := unsafe.ReplaceAllString(strings.ToLower(name), "_")
	if safe == name && len(name) <= longest && name != "" {
		return name
	}
	return safe[:min(len(safe), longest)] + "~" + resume.Hash(name)[:6]
}
