package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"replaybench/internal/git/patch"
)

// The bounds of one diff. Its files share the bytes, so that a lock file cannot
// crowd out the code.
const (
	longestDiff = 96 << 10
	mostFiles   = 100
)

type pageDiff struct {
	Files []pageFile `json:"files,omitempty"`
	// More counts the files that are left out.
	More    int    `json:"more,omitempty"`
	Problem string `json:"problem,omitempty"`
}

type pageFile struct {
	Path    string `json:"path"`
	Note    string `json:"note,omitempty"`
	Added   int64  `json:"added"`
	Removed int64  `json:"removed"`
	Hunks   string `json:"hunks,omitempty"`
	// Cut says that the hunks are not all there.
	Cut bool `json:"cut,omitempty"`
}

func newPageDiff(diff []byte) pageDiff {
	entries, err := patch.Entries(diff)
	if err != nil {
		return pageDiff{Problem: pageLine("The diff is damaged: " + err.Error())}
	}
	shown := pageDiff{More: max(0, len(entries)-mostFiles)}
	entries = entries[:len(entries)-shown.More]
	room := longestDiff
	for i, entry := range entries {
		file := pageFile{Path: pageLine(cmp.Or(entry.NewName, entry.OldName)), Note: pageLine(fileNote(entry))}
		var hunks strings.Builder
		for _, fragment := range entry.TextFragments {
			file.Added, file.Removed = file.Added+fragment.LinesAdded, file.Removed+fragment.LinesDeleted
			hunks.WriteString(fragment.String())
		}
		share := max(room, 0) / (len(entries) - i)
		file.Hunks, file.Cut = opening(hunks.String(), share), hunks.Len() > share
		room -= len(file.Hunks)
		shown.Files = append(shown.Files, file)
	}
	return shown
}

func fileNote(entry *gitdiff.File) string {
	var notes []string
	switch {
	case entry.IsNew:
		notes = append(notes, "new")
	case entry.IsDelete:
		notes = append(notes, "deleted")
	case entry.IsRename:
		notes = append(notes, "renamed from "+entry.OldName)
	case entry.NewMode != 0 && entry.NewMode != entry.OldMode:
		notes = append(notes, fmt.Sprintf("mode %o", entry.NewMode))
	}
	if entry.IsBinary {
		notes = append(notes, "binary")
	}
	return strings.Join(notes, ", ")
}
