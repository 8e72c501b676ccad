package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"replaybench/fixtures"
	"replaybench/internal/text/words"
	"replaybench/runner/internal/trial"
)

// How many requirements a reviewer is asked for.
const fewestRequirements, mostRequirements = 2, 10

// Review has the model say whether a task is fair, and what it asks for. recorded is
// the recording's diff from the starting files. A reply with an invented quote, or too
// few requirements, is asked for once more; what then rests on a quote is kept.
func (j *Judge) Review(ctx context.Context, task trial.Task, recorded []byte) (review *fixtures.Review, err error) {
	askedAgain := false
	err = j.ask(ctx, question{Task: task, after: recorded, role: asReviewer}, func(reply string) error {
		read, flaw := readReview(reply, task)
		if read == nil || flaw != nil && !askedAgain {
			askedAgain = askedAgain || read != nil
			return flaw
		}
		review = read
		return nil
	})
	return review, err
}

// readReview returns what can be used of a reviewer's reply, if anything, and what is wrong with it.
func readReview(reply string, task trial.Task) (review *fixtures.Review, flaw error) {
	var said struct {
		Fair         *bool
		Reason       string
		Requirements []fixtures.Requirement
	}
	switch err := decode(reply, &said); {
	case err != nil:
		return nil, err
	case said.Fair == nil:
		return nil, errors.New(`its JSON lacks "fair"`)
	case !*said.Fair && strings.TrimSpace(said.Reason) == "":
		return nil, errors.New("it calls the case unfair and gives no reason")
	case !*said.Fair:
		return &fixtures.Review{Reason: words.Line(said.Reason, longestText)}, nil
	case len(said.Requirements) > mostRequirements:
		return nil, fmt.Errorf("it has %d requirements, and may have %d", len(said.Requirements), mostRequirements)
	}
	review = &fixtures.Review{Fair: true}
	for _, each := range said.Requirements {
		sentBy, found := Quoted(task, each.Quote)
		switch {
		case strings.TrimSpace(each.Text) == "":
			flaw = errors.New("a requirement has no text")
		case !found:
			flaw = fmt.Errorf("the quote %q is not in the conversation", words.Line(each.Quote, 200))
		default:
			// Nothing is owed before it is asked for.
			turn := min(max(cmp.Or(each.Turn, task.Last), sentBy), task.Last)
			review.Requirements = append(review.Requirements, fixtures.Requirement{
				ID: len(review.Requirements) + 1, Turn: turn, Text: words.Line(each.Text, longestText), Quote: strings.Join(strings.Fields(each.Quote), " "),
			})
		}
	}
	if len(review.Requirements) < fewestRequirements {
		flaw = cmp.Or(flaw, fmt.Errorf("it has fewer than %d requirements", fewestRequirements))
	}
	if len(review.Requirements) == 0 {
		return nil, flaw
	}
	return review, flaw
}

// Quoted returns the first turn by which a candidate has been sent these words.
func Quoted(task trial.Task, quote string) (turn int, found bool) {
	const shortest = 3
	quote = plain(quote)
	for i, prompt := range task.Prompts {
		sent := plain(prompt)
		if quote != "" && sent == quote || len(quote) >= shortest && (strings.Contains(sent, quote) || i == 0 && strings.Contains(plain(task.Earlier), quote)) {
			return task.First + i, true
		}
	}
	return 0, false
}

var typography = strings.NewReplacer("`", "", "*", "", "‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-")

// plain drops what changes when people and models copy a text: case, spacing,
// Markdown's emphasis, and the form of accents and quotation marks.
func plain(text string) string {
	return strings.Join(strings.Fields(typography.Replace(strings.ToLower(norm.NFKC.String(text)))), " ")
}
