package importer

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/rebuild"
	"replaybench/internal/importer/scrub"
	"replaybench/internal/importer/trace"
	"replaybench/internal/redact"
	"replaybench/internal/text/words"
	"replaybench/internal/toolcall"
)

// A supplier decides what a case keeps of the files that the user gave.
type supplier struct {
	*recording
	segment rebuild.Segment
	// copied names the files whose text the fixture holds, and withheld those of credentials.
	copied, withheld []string
	// lacks says why a replay would miss something that the work rests on, or is "".
	lacks string
}

// supply settles the inputs of a segment's excerpt. It returns the notes
// on them, and what a replay would lack.
func supply(excerpt *session.Session, r *recording, s rebuild.Segment) (notes []string, lacks string) {
	sup := supplier{recording: r, segment: s}
	// A mere link to a missing record is too common to give up a case for.
	if r.session.Partial && r.session.Lineage.Parent != "" && s.First == 1 {
		sup.lacks = "it goes on from a history whose log is gone; put that log beside it"
	} else if r.session.Partial {
		notes = append(notes, "the session may go on from a history whose log is gone, so a replay is not told of that")
	}
	numbers, hasImage := map[string]int{}, false
	for _, turn := range r.Trace.Turns {
		numbers[turn.ID] = turn.Number
	}
	for i, e := range excerpt.Events {
		if e.Kind != session.KindPrompt {
			continue
		}
		turn := r.Trace.Turn(numbers[e.Turn]).Turn
		if hasImage = hasImage || len(turn.Images) > 0; !hasImage && imageLabel.MatchString(e.Text) {
			sup.need(turn, "an image")
		}
		excerpt.Events[i].Inputs = nil
		for _, input := range e.Inputs {
			if sup.keeps(&input, turn) {
				excerpt.Events[i].Inputs = append(excerpt.Events[i].Inputs, input)
			}
		}
	}
	if len(sup.copied) > 0 {
		notes = append(notes, "session.jsonl holds text from "+words.List(sup.copied, 5)+", which the user gave and the starting files lack; read it before you commit the fixture")
	}
	if len(sup.withheld) > 0 {
		notes = append(notes, "the user gave "+words.List(sup.withheld, 5)+", which may hold credentials; a replay is told only the name")
	}
	return notes, sup.lacks
}

// keeps reports whether an input is worth sending, and takes out the text of a file
// that a replay can read for itself, or must not see.
func (sup *supplier) keeps(input *session.Input, turn session.Turn) bool {
	if input.Kind == session.InputLost {
		sup.need(turn, path.Base(absolute("", input.Name)))
	}
	if !input.IsFile() || input.Name == "" {
		return true
	}
	file := absolute(sup.session.Dir, input.Name)
	name, inside := strings.CutPrefix(sup.cleaner().Text(file), scrub.Root+"/")
	inside = inside || sup.session.Dir == "" && !path.IsAbs(file)
	input.Name = name
	switch readable := inside && sup.canRead(name, input.Text, turn.Number); {
	case redact.HoldsCredentials(name):
		if input.Text != "" && !slices.Contains(sup.withheld, name) {
			sup.withheld = append(sup.withheld, name)
		}
		input.Text = ""
	case inside && input.Kind == session.InputFile && sup.segment.Start.File(name) == nil && sup.segment.Final.File(name) != nil:
		// The recording made it.
		return false
	case readable && input.Kind == session.InputFile:
		input.Text = ""
		return !names(turn.Prompt, name)
	case readable:
	case input.Text != "":
		if !slices.Contains(sup.copied, name) {
			sup.copied = append(sup.copied, name)
		}
	case input.Kind == session.InputOpenFile, len(turn.Images) > 0 && slices.Contains(imageEndings, strings.ToLower(path.Ext(name))):
		return false
	default:
		sup.need(turn, path.Base(file))
	}
	return true
}

var (
	imageEndings = []string{".png", ".jpg", ".jpeg", ".gif", ".webp"}
	// imageLabel is what clients put in a prompt where an image was pasted.
	imageLabel = regexp.MustCompile(`\[Image #\d+\]`)
)

// need notes something that the log lacks. A turn of context can do without it, since
// its reply says what came of it.
func (sup *supplier) need(turn session.Turn, name string) {
	subject := fmt.Sprint("turn ", turn.Number)
	if sup.segment.First == sup.segment.Last {
		subject = "it"
	}
	if turn.Number >= sup.segment.First {
		sup.lacks = cmp.Or(sup.lacks, fmt.Sprintf("%s rests on %s, which the user gave and the log does not hold", subject, name))
	}
}

// canRead reports whether a replay has a file or folder in a turn. In the first that
// it replays, the file must have the text that the user gave, unless the work changes it:
// that text may then be the solution.
func (sup *supplier) canRead(name, text string, turn int) bool {
	s := sup.segment
	if file := s.Start.File(name); file != nil {
		return turn != s.First || !file.Equal(s.Final.File(name)) || strings.Contains(strings.Join(strings.Fields(string(file.Data)), ""), strings.Join(strings.Fields(text), ""))
	}
	return s.Start.HasFolder(name) || turn > s.First && (s.Final.File(name) != nil || s.Final.HasFolder(name))
}

// folderOf returns a case's session.Session.Folder. A folder above matters only to
// prompts that name the repository from there.
func folderOf(r *recording, s rebuild.Segment) string {
	dir := toolcall.Clean(r.session.Dir)
	if below, ok := strings.CutPrefix(r.cleaner().Text(dir), scrub.Root+"/"); ok && (s.Start.HasFolder(below) || s.Final.HasFolder(below)) {
		return below
	}
	for _, root := range r.Trace.Roots {
		down, above := strings.CutPrefix(root, dir+"/")
		named := slices.ContainsFunc(r.Trace.Turns[:s.Last], func(t trace.Turn) bool { return names(t.Prompt, path.Base(down)) })
		if above && named && !slices.Contains(r.Trace.Roots, dir) {
			return "../" + down
		}
	}
	return ""
}
