package rebuild

import (
	"slices"

	"replaybench/fixtures"
	"replaybench/internal/git/patch"
	"replaybench/internal/importer/trace"
)

// midway returns the files after a turn that is not the last. A file that no
// later step changes is as the result has it.
func (d *draft) midway(at state, turn int) Files {
	later := slices.DeleteFunc(slices.Clone(d.steps), func(s trace.Step) bool { return s.Turn <= turn || s.Write != nil && s.Write.Formats })
	earlier := slices.DeleteFunc(slices.Clone(d.steps), func(s trace.Step) bool { return s.Turn > turn || s.Write != nil && s.Write.Formats })
	changes := d.Start.Changes(d.Final.Tree)
	// Nothing tells in which turn a change was made that no step accounts for.
	if slices.ContainsFunc(changes, func(c patch.Change) bool { return !touchedBy(d.steps, c.Path) }) {
		return Files{}
	}
	if lastChange(later) < 0 && lastChange(earlier) >= 0 {
		return d.Final
	}
	if confirmed := d.ResultCommit != "" || d.Final.Trust == fixtures.Verified; !confirmed {
		if len(lostFiles(at)) > 0 {
			return Files{}
		}
		return Files{at.files, fixtures.Estimated}
	}
	files := d.Start.Clone()
	for _, change := range changes {
		switch path := change.Path; {
		case !touchedBy(earlier, path):
		case !touchedBy(later, path), alike(at.files.File(path), change.New):
			files.Set(path, change.New)
		case at.stale(path):
			return Files{}
		default:
			files.Set(path, at.files.File(path))
		}
	}
	return Files{files, fixtures.Estimated}
}
