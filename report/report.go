// Package report renders a stored run for people and for CI systems.
//
// Names, reasons and output come from models and from users' files. Every
// renderer shows them as mere text.
package report

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"

	"replaybench/internal/disk"
	"replaybench/internal/layout"
	"replaybench/runner/record"
)

// Save writes junit.xml, report.md and report.html into the run's folder. Each
// file appears whole or not at all.
func Save(run *record.Run) error {
	var problems []error
	for _, file := range []struct {
		name  string
		write func(io.Writer, *record.Run) error
	}{{layout.JUnit, WriteJUnit}, {layout.Markdown, WriteMarkdown}, {layout.HTML, WriteHTML}} {
		var content bytes.Buffer
		err := file.write(&content, run)
		if err == nil {
			err = disk.Replace(filepath.Join(run.Dir, file.name), content.Bytes())
		}
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}
