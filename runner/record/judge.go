package record

import (
	"slices"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
)

// A Judge is one judge's part in a run.
type Judge struct {
	Model string `json:"model"`
	// ByDefault is the role of a model that judges because no judge was named.
	ByDefault Role `json:"by_default,omitempty"`
	// Questions counts the times that it was asked: reviews, proofs and trials.
	// Usage and CostUSD are their sums, and are in no arm's.
	Questions int           `json:"questions"`
	Usage     session.Usage `json:"usage"`
	// CostUSD is nil when the price is unknown.
	CostUSD *float64 `json:"cost_usd"`
	// Compared counts the trials that both the judge and the checks graded, and
	// Agreed those that both passed or both failed.
	Compared int `json:"compared"`
	Agreed   int `json:"agreed"`
}

// A Rubric is all that one judge grades one case by.
type Rubric struct {
	Suite string `json:"suite"`
	Name  string `json:"name"`
	// Digest changes with the judge and with anything else here. Only trials that
	// were graded under the same one are compared.
	Digest string `json:"digest"`
	// LeftOut says why the case does not count, if it does not.
	LeftOut      string                 `json:"left_out,omitempty"`
	Requirements []fixtures.Requirement `json:"requirements,omitempty"`
	// Proofs has one for each stretch of turns that a trial works through on its own
	// files and that has requirements. Only those that held grade.
	Proofs []fixtures.Proof `json:"proofs,omitempty"`
	// Mined says of each check whether import found it. The judge can excuse the
	// recording's tests only in those.
	Mined []bool `json:"mined,omitempty"`
}

// Held returns the proofs that held.
func (r *Rubric) Held() []fixtures.Proof {
	return slices.DeleteFunc(slices.Clone(r.Proofs), func(p fixtures.Proof) bool { return !p.Held })
}

// ProvedBy returns the requirements of a proof's turns, less those that it dropped.
func (r *Rubric) ProvedBy(p fixtures.Proof) []fixtures.Requirement {
	return slices.DeleteFunc(slices.Clone(r.Requirements), func(each fixtures.Requirement) bool {
		return each.Turn < p.FirstTurn || each.Turn > p.LastTurn || slices.ContainsFunc(p.Dropped, func(d fixtures.Dropped) bool { return d.ID == each.ID })
	})
}

// A Requirement is one of a case's, with what the judge found in a trial.
type Requirement struct {
	fixtures.Requirement
	Verdict  Finding `json:"verdict"`
	Evidence string  `json:"evidence"`
}

// A Finding is the judge's answer on one requirement.
type Finding string

// The findings.
const (
	Met     Finding = "met"
	Unmet   Finding = "unmet"
	Unknown Finding = "unknown"
)

// Having returns the requirements with this verdict.
func Having(requirements []Requirement, verdict Finding) (found []Requirement) {
	for _, each := range requirements {
		if each.Verdict == verdict {
			found = append(found, each)
		}
	}
	return found
}
