package judge

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"replaybench/fixtures"
	"replaybench/runner/internal/grade"
	"replaybench/runner/internal/trial"
	"replaybench/runner/record"
)

// Files judges a trial's files after a task. They are given as a diff from the starting
// files, and checks holds the failures that the judge may excuse, by the check's index.
func (j *Judge) Files(ctx context.Context, task trial.Task, diff []byte, requirements []fixtures.Requirement, checks map[int]FailedCheck) (*grade.Judgement, error) {
	q := question{Task: task, after: diff, role: asJudge, requirements: requirements}
	failing := map[int][]string{}
	for _, index := range slices.Sorted(maps.Keys(checks)) {
		q.checks, failing[index] = append(q.checks, checks[index]), checks[index].Tests
	}
	found, err := j.judge(ctx, q)
	if err != nil {
		return nil, err
	}
	if found.Failing = failing; found.Open() {
		err = j.askAgain(ctx, q, found)
	}
	return found, err
}

func (j *Judge) judge(ctx context.Context, q question) (found *grade.Judgement, err error) {
	err = j.ask(ctx, q, func(reply string) (err error) {
		found, err = readJudgement(reply, q.requirements)
		return err
	})
	return found, err
}

// askAgain settles what a judgement left unknown, as far as a second one does.
func (j *Judge) askAgain(ctx context.Context, q question, found *grade.Judgement) error {
	var ids []string
	for _, each := range record.Having(found.Requirements, record.Unknown) {
		ids = append(ids, strconv.Itoa(each.ID))
	}
	if len(ids) == 0 {
		return nil
	}
	q.note = fmt.Sprintf("An earlier reading left these requirements undecided: %s. Trace them to the end, and decide them if the files allow it.", strings.Join(ids, ", "))
	second, err := j.judge(ctx, q)
	if err != nil {
		return err
	}
	for i, each := range second.Requirements {
		if found.Requirements[i].Verdict == record.Unknown || each.Verdict == record.Unmet {
			found.Requirements[i] = each
		}
	}
	found.OtherFault = cmp.Or(found.OtherFault, second.OtherFault)
	return nil
}

// Prove has the judge grade the recording's files after a task, and those before it,
// each as it would a trial's. With no recorded files, only the second half is proved.
// The proof that it returns has only its findings filled in.
func (j *Judge) Prove(ctx context.Context, task trial.Task, recorded fixtures.Tree, requirements []fixtures.Requirement) (proof fixtures.Proof, err error) {
	q := question{Task: task, role: asJudge, requirements: requirements}
	if recorded.Known() {
		q.after = recorded.Diff
		found, err := j.judge(ctx, q)
		if err == nil {
			err = j.askAgain(ctx, q, found)
		}
		if err != nil {
			return proof, err
		}
		// Real recordings have bugs. One that no requirement speaks of says nothing against the requirements.
		q.requirements, proof.RecordingFault = nil, found.OtherFault
		for _, each := range found.Requirements {
			if each.Verdict == record.Met {
				q.requirements = append(q.requirements, each.Requirement)
			} else {
				proof.Dropped = append(proof.Dropped, fixtures.Dropped{ID: each.ID, Text: each.Text, Evidence: each.Evidence, Undecided: each.Verdict == record.Unknown})
			}
		}
		if len(q.requirements) == 0 {
			proof.Reason = "the judge finds that the recorded result meets no requirement"
			return proof, nil
		}
	}
	q.after = task.Before
	found, err := j.judge(ctx, q)
	if err == nil && len(record.Having(found.Requirements, record.Unmet)) == 0 {
		err = j.askAgain(ctx, q, found)
	}
	switch {
	case err != nil:
	case len(record.Having(found.Requirements, record.Unmet)) == 0:
		proof.Reason = "the judge finds no requirement unmet in the starting files"
	case proof.RecordingFault != "" && found.OtherFault != "":
		proof.Reason = "the judge finds a further fault in the recorded result and in an empty change alike, and so would fail any trial"
	default:
		proof.Held = true
	}
	return proof, err
}
