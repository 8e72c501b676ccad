package report

import (
	"fmt"
	"time"

	"replaybench/runner/record"
)

// passes returns an arm's passes over its scored trials, with any errors.
func passes(arm *record.Arm) string {
	switch {
	case arm == nil:
		return ""
	case arm.Errors > 0:
		return fmt.Sprintf("%d/%d +%d err", arm.Passes, arm.Trials, arm.Errors)
	default:
		return fmt.Sprintf("%d/%d", arm.Passes, arm.Trials)
	}
}

// dollars returns a cost divided among trials. An unknown one is never zero.
func dollars(cost *float64, trials int) string {
	if cost == nil {
		return "unknown"
	}
	switch each := *cost / float64(max(trials, 1)); {
	case each > 0 && each < 0.0001:
		return "<$0.0001"
	case each > 0 && each < 0.1:
		return fmt.Sprintf("$%.4f", each)
	default:
		return fmt.Sprintf("$%.2f", each)
	}
}

// duration returns seconds divided among trials.
func duration(seconds float64, trials int) string {
	each := seconds / float64(max(trials, 1))
	if each < 60 {
		return fmt.Sprintf("%.1fs", each)
	}
	return (time.Duration(each) * time.Second).String()
}

// perTrial returns an arm's mean cost and time, behind the baseline's if any.
func perTrial(c record.Case) (cost, took string) {
	cost, took = dollars(c.Candidate.CostUSD, c.Candidate.Attempts), duration(c.Candidate.Seconds, c.Candidate.Attempts)
	if b := c.Baseline; b != nil {
		if b.CostUSD != nil || c.Candidate.CostUSD != nil {
			cost = dollars(b.CostUSD, b.Attempts) + " → " + cost
		}
		took = duration(b.Seconds, b.Attempts) + " → " + took
	}
	return cost, took
}

// A total is one model's part in a run.
type total struct {
	record.Arm
	role record.Role
}

// totals returns each candidate's arm, and each baseline's once.
func totals(run *record.Run) (arms []total) {
	seen := map[string]bool{}
	for _, m := range run.Models {
		if b := m.Baseline; b != nil && !seen[b.Model] {
			arms, seen[b.Model] = append(arms, total{*b, record.Baseline}), true
		}
		arms = append(arms, total{m.Candidate, record.Candidate})
	}
	return arms
}
