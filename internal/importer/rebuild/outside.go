package rebuild

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"replaybench/fixtures/session"
	"replaybench/internal/importer/trace"
	"replaybench/internal/redact"
	"replaybench/internal/toolcall/shell"
)

// pointsOutside matches a prompt that sends the agent to fetch its task.
var pointsOutside = regexp.MustCompile(`(?i)https?://|#\d|\b(?:PRs?|pull request|comments?|reviews?|reviewers?|feedback|issues?|tickets?|CI|checks|workflow run|[A-Z]{2,}-\d+)\b`)

// needsOutside says why a replay would lack what the recording had, or returns "".
func (b *builder) needsOutside(turns Turns) string {
	steps := b.trace.Steps(turns.First, turns.Last)
	last := lastChange(steps)
	for i, step := range steps {
		turn := fmt.Sprint("turn ", step.Turn)
		if turns.First == turns.Last {
			turn = "it"
		}
		switch prompt := b.trace.Turn(step.Turn).Prompt; {
		case step.Foreign != "":
			return fmt.Sprintf("%s also edits %s, which is outside the repository", turn, path.Base(step.Foreign))
		case step.Outside != "" && (step.Write != nil || i < last && !b.given(step.Outside, step.Turn) && strings.Contains(prompt, path.Join(path.Base(path.Dir(step.Outside)), path.Base(step.Outside)))):
			return fmt.Sprintf("%s needs %s, which is outside the repository", turn, path.Base(step.Outside))
		case step.Outside != "" && i < last && !b.given(step.Outside, step.Turn) && b.namedProject(step) != "":
			return fmt.Sprintf("%s works from %s, another project beside this one", turn, b.namedProject(step))
		case step.Role == shell.Consults && i < last && pointsOutside.MatchString(prompt):
			return fmt.Sprintf("%s works from outside input, such as review comments or a web page, which a replay cannot fetch", turn)
		}
	}
	return ""
}

// namedProject returns the folder beside the repository that a step reads from, if the
// step's prompt or the one before names it, or else "".
func (b *builder) namedProject(step trace.Step) string {
	for _, root := range b.trace.Roots {
		below, beside := strings.CutPrefix(step.Outside, path.Dir(root)+"/")
		project, _, inFolder := strings.Cut(below, "/")
		if !beside || !inFolder || strings.HasPrefix(project, ".") || project == "go" {
			continue
		}
		named := regexp.MustCompile(`(?:^|[^\w-])` + regexp.QuoteMeta(project) + `(?:$|[^\w-])`)
		if slices.ContainsFunc(b.trace.Turns[max(0, step.Turn-2):step.Turn], func(t trace.Turn) bool { return named.MatchString(t.Prompt) }) {
			return project
		}
	}
	return ""
}

// given reports whether a replay is sent the text of a file, with a prompt up to a turn.
func (b *builder) given(name string, last int) bool {
	return !redact.HoldsCredentials(name) && slices.ContainsFunc(b.trace.Turns[:last], func(t trace.Turn) bool {
		return slices.ContainsFunc(t.Inputs, func(i session.Input) bool {
			return i.Kind == session.InputFile && i.Text != "" && strings.HasSuffix(i.Name, path.Base(name))
		})
	})
}
