package verdict

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// A stratum is one case's share of an exact test.
type stratum struct{ baseline, candidate Tally }

// exactP returns the chance that the candidate passes this few trials or fewer
// if the arms are alike. Given a case's passes in all, the candidate's share is
// hypergeometric; the shares of the cases are convolved.
func exactP(strata []stratum) float64 {
	// excess counts passes above the fewest that each case allows.
	excess := 0
	for _, s := range strata {
		excess += s.candidate.Passes - s.fewest()
	}
	// Sums above the observed one never matter, so they are not kept.
	chance := make([]float64, 1, excess+1)
	chance[0] = 1
	var next []float64
	for _, s := range strata {
		shares := s.shares()
		if len(shares) == 1 {
			continue
		}
		next = append(next[:0], make([]float64, min(len(chance)+len(shares)-1, excess+1))...)
		for sum, p := range chance {
			for share, q := range shares[:min(len(shares), len(next)-sum)] {
				next[sum+share] += p * q
			}
		}
		chance, next = next, chance
	}
	total := 0.0
	for _, p := range chance {
		total += p
	}
	return min(total, 1)
}

// fewest returns the fewest passes that the candidate can hold.
func (s stratum) fewest() int { return max(0, s.candidate.Passes-s.baseline.failures()) }

// shares returns the chance of each number of candidate passes, from fewest.
func (s stratum) shares() []float64 {
	all := s.baseline.plus(s.candidate)
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	shares := make([]float64, min(all.Passes, s.candidate.Trials)-s.fewest()+1)
	for i := range shares {
		k := s.fewest() + i
		shares[i] = math.Exp(choose(s.candidate.Trials, k) + choose(s.baseline.Trials, all.Passes-k) - choose(all.Trials, all.Passes))
	}
	return shares
}

// Difference returns the candidate's pass rate less the baseline's, with
// Newcombe's 95% interval. The look must hold at least one pair.
func (l Look) Difference() (difference, low, high float64) {
	c, cLow, cHigh := wilson(l.Candidate)
	b, bLow, bHigh := wilson(l.Baseline)
	return c - b, c - b - math.Hypot(c-cLow, bHigh-b), c - b + math.Hypot(cHigh-c, b-bLow)
}

func wilson(t Tally) (rate, low, high float64) {
	const z = 1.959964
	n := float64(t.Trials)
	rate = float64(t.Passes) / n
	centre, spread := rate+z*z/(2*n), z*math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	return rate, (centre - spread) / (1 + z*z/n), (centre + spread) / (1 + z*z/n)
}

// ErrorsLean reports whether the candidate met markedly more errors than the
// baseline, which can hide a worse model's failures. Each tally counts attempts
// as Trials, and those that were scored as Passes.
func ErrorsLean(baseline, candidate Tally) bool {
	const margin, level = 0.10, 0.005
	if baseline.Trials == 0 || candidate.Trials == 0 {
		return false
	}
	difference, _, _ := Look{Baseline: baseline, Candidate: candidate}.Difference()
	return -difference >= margin && exactP([]stratum{{baseline, candidate}}) <= level
}
