package runner

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"

	"replaybench/internal/text"
	"replaybench/runner/record"
	"replaybench/suites"
)

// Sample returns copies of the suites that hold only the cases which a run with these
// options picks. With no sample, or one as large as the cases that may count, it
// returns the suites as they are, and nil.
//
// The pick is spread over sessions, and then over suites, sizes and dates. It rests on
// the fixtures alone, so every machine agrees, and a larger sample holds a smaller one.
func Sample(all []*suites.Suite, o Options) ([]*suites.Suite, *record.Sample) {
	if o.Sample <= 0 {
		return all, nil
	}
	picked, sample := drawSample(survey(all), all, o)
	if sample == nil {
		return all, nil
	}
	narrowed := make([]*suites.Suite, len(all))
	for i, s := range all {
		narrowed[i] = new(*s)
		narrowed[i].Cases = slices.DeleteFunc(slices.Clone(s.Cases), func(c suites.Case) bool { return !picked[caseKey{s.Name, c.Name}] })
	}
	return narrowed, sample
}

// narrow returns the cases that a run plans. Those that are known to be left out stay
// beside a sample, so that the reports name them. begun may be nil.
func narrow(prospects []prospect, all []*suites.Suite, begun *record.Plan, o Options) ([]prospect, *record.Sample) {
	// A review or an exclusion since the run began may have moved the pick.
	if begun != nil && begun.Sample != nil && begun.Sample.Size == o.Sample {
		originals := originalsOf(begun)
		return slices.DeleteFunc(prospects, func(c prospect) bool { return originals[c.key()] == nil }), begun.Sample
	}
	picked, sample := drawSample(prospects, all, o)
	return slices.DeleteFunc(prospects, func(c prospect) bool { return sample != nil && c.cause == "" && !picked[c.key()] }), sample
}

func drawSample(prospects []prospect, all []*suites.Suite, o Options) (map[caseKey]bool, *record.Sample) {
	pool := slices.DeleteFunc(slices.Clone(prospects), func(c prospect) bool { return c.cause != "" })
	if o.Sample <= 0 || o.Sample >= len(pool) {
		return nil, nil
	}
	sample := &record.Sample{Size: o.Sample, Of: len(pool), Only: o.Only}
	for _, s := range all {
		if s.Path != "" {
			sample.Paths = append(sample.Paths, filepath.ToSlash(s.Path))
		}
	}
	slices.Sort(sample.Paths)
	traits := make([]trait, len(pool))
	for i, c := range pool {
		traits[i] = trait{caseKey: c.key(), session: cmp.Or(c.Source.Session, c.Session.ID, c.Name), date: dateOf(c.prepared.Replayed()).Unix()}
		if size := sizeOf(c.Fixture); size != nil {
			traits[i].lines = int64(size.Added + size.Removed)
		}
	}
	return spread(traits, o.Sample), sample
}

// A trait is what a sample knows of a case.
type trait struct {
	caseKey
	session     string
	lines, date int64
}

// spread picks count cases, one at a time. Each is from a session that has the fewest
// picks so far, and among those from the suite and the thirds, by size and by date, that
// have the fewest together. The hash of a case's name breaks ties, so a new case
// seldom moves the others.
func spread(cases []trait, count int) map[caseKey]bool {
	type contender struct {
		caseKey
		hash string
		// Each of these counts the picks from one group that the case is in.
		bySession, bySuite, bySize, byDate *int
	}
	counters := map[[2]string]*int{}
	counter := func(kind, group string) *int {
		key := [2]string{kind, group}
		counters[key] = cmp.Or(counters[key], new(0))
		return counters[key]
	}
	size, date := thirds(cases, func(t trait) int64 { return t.lines }), thirds(cases, func(t trait) int64 { return t.date })
	var left []contender
	for _, t := range cases {
		left = append(left, contender{
			t.caseKey, text.Hash(t.name), counter("session", t.session), counter("suite", t.suite), counter("size", size(t)), counter("date", date(t)),
		})
	}
	slices.SortFunc(left, func(a, b contender) int { return cmp.Or(cmp.Compare(a.hash, b.hash), cmp.Compare(a.suite, b.suite)) })
	crowding := func(c contender) int { return *c.bySuite + *c.bySize + *c.byDate }
	picked := map[caseKey]bool{}
	for range count {
		best := 0
		for i, c := range left {
			if cmp.Or(*c.bySession-*left[best].bySession, crowding(c)-crowding(left[best])) < 0 {
				best = i
			}
		}
		c := left[best]
		for _, picks := range []*int{c.bySession, c.bySuite, c.bySize, c.byDate} {
			*picks++
		}
		picked[c.caseKey], left = true, slices.Delete(left, best, best+1)
	}
	return picked
}

// thirds returns a function that names the third of the cases that one is in, by some
// measure. Cases that measure the same are in the same third.
func thirds(cases []trait, measure func(trait) int64) func(trait) string {
	sorted := make([]int64, len(cases))
	for i, t := range cases {
		sorted[i] = measure(t)
	}
	slices.Sort(sorted)
	return func(t trait) string {
		below, _ := slices.BinarySearch(sorted, measure(t))
		return strconv.Itoa(3 * below / len(sorted))
	}
}
