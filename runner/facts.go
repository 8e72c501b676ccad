package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"replaybench/internal/text"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/grade"
	"replaybench/runner/internal/journal"
	"replaybench/runner/record"
)

// What a judge has said is kept beside the trials, under keys that are made from what it
// was asked. So a stored run is graded with no judge at hand, and nothing is paid for twice.

func rubricKey(key caseKey, judgeDigest string) string {
	return fmt.Sprintf("rubric %s %q", judgeDigest, key)
}

// judgementKey names the question on a trial's files after a turn. files are masked.
func judgementKey(t *record.Trial, files map[string][]byte, rubric *record.Rubric, turn int) string {
	var passed []bool
	for _, c := range grade.ChecksAfter(t, turn) {
		passed = append(passed, c.Passed)
	}
	return fmt.Sprintf("judgement %q %s %d %s", caseKey{t.Suite, t.Case}, rubric.Digest, turn, text.Hash(fmt.Sprint(passed)+string(diffAfter(t, files, turn))))
}

// keep adds facts to the judge's log. If they cannot be kept, no more should be paid for.
func (s *store) keep(facts ...journal.Fact) error { return unwritable(s.facts.Add(facts...)) }

func unwritable(err error) error {
	if err == nil {
		return nil
	}
	return &engine.Fatal{Err: errors.New(cannotWrite(err))}
}

// learnFrom copies those of another run's facts that this one lacks and that wanted picks.
func (s *store) learnFrom(dir string, wanted func(journal.Fact) bool) error {
	theirs, err := journal.ReadFacts(dir)
	if err != nil {
		return err
	}
	return s.facts.Add(slices.DeleteFunc(theirs.All(), func(f journal.Fact) bool { return !wanted(f) || s.facts.Get(f.Key).Key != "" })...)
}

// isAnswer picks the facts that are true of any run: what a judge said, and not what it cost.
func isAnswer(f journal.Fact) bool { return f.Review != nil || f.Proof != nil || f.Judgement != nil }

// rubric returns what the run's judge grades a case by, or nil if that is not known.
func (s *store) rubric(key caseKey) *record.Rubric {
	if suite := s.run.Suite(key.suite); suite != nil && suite.Judge != nil {
		return s.facts.Get(rubricKey(key, suite.JudgeDigest)).Rubric
	}
	return nil
}

// judging returns what is known of a trial, or nil if its suite has no judge.
func (s *store) judging(suite *record.Suite, t *record.Trial, files map[string][]byte) *grade.Judging {
	if suite.Judge == nil {
		return nil
	}
	j := &grade.Judging{Judge: suite.Judge.Name, Rubric: s.rubric(caseKey{t.Suite, t.Case}), Judgements: map[int]*grade.Judgement{}}
	if j.Rubric != nil {
		for _, proof := range j.Rubric.Held() {
			j.Judgements[proof.LastTurn] = s.facts.Get(judgementKey(t, files, j.Rubric, proof.LastTurn)).Judgement
		}
	}
	return j
}

// noteFacts brings the run's rubrics, and its judges' bills, up to the judge's log.
func (s *store) noteFacts() {
	run := s.run
	run.Rubrics, run.Judges = nil, nil
	for _, suite := range run.Plan.Suites {
		if suite.Judge == nil {
			continue
		}
		j := judgeNamed(&run.Judges, suite.Judge.Name)
		j.ByDefault = cmp.Or(j.ByDefault, suite.JudgeByDefault)
		for _, c := range suite.Cases {
			if rubric := s.rubric(caseKey{suite.Name, c.Name}); rubric != nil {
				run.Rubrics = append(run.Rubrics, *rubric)
			}
		}
	}
	for _, fact := range s.facts.All() {
		if fact.Bill != nil {
			addBill(judgeNamed(&run.Judges, fact.Bill.Judge), fact.Bill)
		}
	}
}

// judgeNamed returns the judge of a name, and adds it to the list if it is not there.
func judgeNamed(judges *[]record.Judge, name string) *record.Judge {
	at := slices.IndexFunc(*judges, func(j record.Judge) bool { return j.Model == name })
	if at < 0 {
		at, *judges = len(*judges), append(*judges, record.Judge{Model: name, CostUSD: new(0.0)})
	}
	return &(*judges)[at]
}

func addBill(j *record.Judge, bill *journal.Bill) {
	j.Questions, j.Usage, j.CostUSD = j.Questions+1, j.Usage.Add(bill.Usage), addCost(j.CostUSD, bill.CostUSD)
}

// addCost returns the sum of two costs, which is unknown if either is.
func addCost(a, b *float64) *float64 {
	if a == nil || b == nil {
		return nil
	}
	return new(*a + *b)
}
