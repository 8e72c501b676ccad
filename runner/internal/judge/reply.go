package judge

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/text/words"
	"replaybench/runner/internal/grade"
	"replaybench/runner/record"
)

// longestText bounds what is kept of one text in a reply.
const longestText = 2000

// decode reads the JSON object that a reply ends with. An object anywhere else in it
// may be quoted from the trial, and never counts.
func decode(reply string, into any) error {
	const longestObject = 256 << 10
	tail := []byte(strings.TrimRight(reply[max(len(reply)-longestObject, 0):], "` \t\r\n"))
	for start := len(tail) - 1; start >= 0 && tail[len(tail)-1] == '}'; start-- {
		if tail[start] != '{' || !json.Valid(tail[start:]) {
			continue
		}
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(tail[start:], into)); ok {
			return fmt.Errorf("its JSON has a %s as %q", wrong.Value, wrong.Field)
		}
		return json.Unmarshal(tail[start:], into)
	}
	return errors.New("it does not end with a valid JSON object")
}

// noFault matches what a model writes when it is asked for an empty text.
var noFault = regexp.MustCompile(`(?i)^[[:punct:] ]*(none|nothing|no|n/a|null|empty( if none)?|no (other |further )?(fault|issue|problem)s?)?( (was |were )?(found|identified|observed))?[[:punct:] ]*$`)

// readJudgement reads a judge's reply on these requirements.
func readJudgement(reply string, requirements []fixtures.Requirement) (*grade.Judgement, error) {
	var said struct {
		Requirements []struct {
			ID                json.Number
			Verdict, Evidence string
		}
		OtherFault string   `json:"other_fault"`
		Misnamed   any      `json:"other_faults"`
		Unasked    []string `json:"unasked_tests"`
	}
	if err := decode(reply, &said); err != nil {
		return nil, err
	}
	if said.Misnamed != nil {
		return nil, errors.New(`its JSON has "other_faults" for "other_fault"`)
	}
	found := &grade.Judgement{Unasked: said.Unasked, OtherFault: words.Line(said.OtherFault, longestText)}
	if noFault.MatchString(found.OtherFault) {
		found.OtherFault = ""
	}
	for _, each := range requirements {
		judged := record.Requirement{Requirement: each}
		for _, entry := range said.Requirements {
			if entry.ID.String() != strconv.Itoa(each.ID) {
				continue
			}
			verdict := record.Finding(strings.ToLower(strings.TrimSpace(entry.Verdict)))
			if judged.Verdict != "" && judged.Verdict != verdict {
				return nil, fmt.Errorf("it has two verdicts on requirement %d", each.ID)
			}
			judged.Verdict, judged.Evidence = verdict, words.Line(entry.Evidence, longestText)
		}
		if !slices.Contains([]record.Finding{record.Met, record.Unmet, record.Unknown}, judged.Verdict) {
			return nil, fmt.Errorf("it does not call requirement %d met, unmet or unknown", each.ID)
		}
		found.Requirements = append(found.Requirements, judged)
	}
	return found, nil
}
