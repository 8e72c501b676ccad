// Package scaffold makes the files that a project starts with.
package scaffold

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"io/fs"
	"regexp"
	"text/template"

	"replaybench/fixtures/demo"
)

// The files, from the repository's root.
const (
	SuiteFile    = "suites/core.yaml"
	WorkflowFile = ".github/workflows/model-upgrade.yml"
)

//go:embed model-upgrade.yml
var workflowTemplate string

var actionLocation = regexp.MustCompile(`^(\./[\w./-]*|[\w.-]+/[\w./-]+@[\w./-]+)$`)

// Workflow returns the model-upgrade workflow. action is where the Action is.
// It is never guessed: if it is empty, the workflow reads it from a variable.
func Workflow(action string) ([]byte, error) {
	if action != "" && !actionLocation.MatchString(action) {
		return nil, errors.New("write OWNER/NAME@REF of your copy of replaybench, or ./PATH to one in this repository")
	}
	parsed, err := template.New("workflow").Delims("[[", "]]").Parse(workflowTemplate)
	if err != nil {
		return nil, err
	}
	var workflow bytes.Buffer
	err = parsed.Execute(&workflow, map[string]any{"Action": cmp.Or(action, "./.replaybench/action"), "FromVariable": action == ""})
	return workflow.Bytes(), err
}

const demoSuite = `# The demo. Its sessions are scripted, not recorded from a model, and it needs
# no key, no network and only sh. It names no model, so a run redoes the
# recordings. Try --model mutant to see a red one.
schema: replaybench/suite/v1
fixtures: [../fixtures/demo/*]
`

// Demo returns the demo's suite and fixtures, by name.
func Demo() (map[string][]byte, error) {
	files := map[string][]byte{"suites/demo.yaml": []byte(demoSuite)}
	err := fs.WalkDir(demo.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files["fixtures/demo/"+name], err = demo.Files.ReadFile(name)
		}
		return err
	})
	return files, err
}
