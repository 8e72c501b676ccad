package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"sync"

	"golang.org/x/sync/singleflight"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/disk/layout"
	"replaybench/internal/redact"
	"replaybench/internal/text"
	"replaybench/internal/text/words"
	"replaybench/internal/workspace"
	"replaybench/runner/internal/journal"
	"replaybench/runner/internal/judge"
	"replaybench/runner/record"
)

// A panel asks a run's judges for the facts that its store lacks. It is safe for concurrent use.
type panel struct {
	plan    *plan
	store   *store
	space   *workspace.Workspace
	options Options
	// replays says that trials will be run, and not only judged.
	replays bool
	// judges is keyed by suite.
	judges map[string]*judge.Judge

	// rubrics holds, by case, the function that makes its rubric once.
	rubrics sync.Map
	// asked holds the keys of the facts that this sitting has found, and asking those under way.
	asked  sync.Map
	asking singleflight.Group
}

func newPanel(p *plan, out *store, engines *engineSet, space *workspace.Workspace, o Options) *panel {
	judges := engines.judges(p, space, func(judge string, used session.Usage, cost *float64) error {
		return out.keep(journal.Fact{Key: "bill " + rand.Text(), Bill: &journal.Bill{Judge: judge, Usage: used, CostUSD: cost}})
	})
	return &panel{plan: p, store: out, space: space, options: o, judges: judges}
}

// examineAll makes the rubrics of these cases, so that one which does not count is known
// before any trial is paid for. It returns an error only if the run cannot go on.
func (pn *panel) examineAll(ctx context.Context, keys []caseKey) error {
	count := newCounter(pn.options, "reviewed", len(keys))
	jobs := newCrew(pn.options.Jobs)
	for _, key := range keys {
		jobs.start(ctx, func() error {
			done := count.start()
			// The case's trials report any error that is not fatal.
			rubric, err := pn.rubric(ctx, key)
			done(key.String() + ": " + pn.secrets(key).Shortened(describeRubric(rubric, err)))
			return err
		})
	}
	return jobs.wait()
}

func describeRubric(r *record.Rubric, err error) string {
	if err != nil {
		return err.Error()
	} else if r.LeftOut != "" {
		return "left out, " + r.LeftOut
	}
	proved := 0
	for _, proof := range r.Held() {
		proved += len(r.ProvedBy(proof))
	}
	return words.Count(proved, "requirement") + " proved"
}

// rubric returns what a case is graded by, with its secrets unmasked.
func (pn *panel) rubric(ctx context.Context, key caseKey) (*record.Rubric, error) {
	// No judge is paid for a case whose trials could not run. That is tried again
	// each time, and a judge that has failed is not.
	if pn.replays && pn.store.rubric(key) == nil && unfair(pn.plan.fixtures[key].CurrentReview()) == "" {
		if _, err := pn.plan.cases[key].Grader(ctx, pn.space); err != nil {
			return nil, err
		}
	}
	once, _ := pn.rubrics.LoadOrStore(key, sync.OnceValues(func() (*record.Rubric, error) { return pn.makeRubric(ctx, key) }))
	return once.(func() (*record.Rubric, error))()
}

// An unreviewedError says that a case has no rubric, and will get none in this sitting.
type unreviewedError struct{ error }

func (e unreviewedError) Unwrap() error { return e.error }

// secrets returns those that are known with a case.
func (pn *panel) secrets(key caseKey) *redact.Secrets {
	return pn.store.secrets.LearnFixture(pn.plan.fixtures[key])
}

func (pn *panel) makeRubric(ctx context.Context, key caseKey) (*record.Rubric, error) {
	e := pn.plan.examination(key)
	e.judge, e.secrets = pn.judges[key.suite], pn.secrets(key)
	fact := journal.Fact{Key: rubricKey(key, e.judgeDigest)}
	r, err := pn.examine(ctx, key, e)
	if err != nil {
		// An earlier sitting's rubric may be of other requirements, and must not stand in.
		return nil, unreviewedError{cmp.Or(pn.store.keep(fact), err)}
	}
	masked := *r
	masked.LeftOut, masked.Requirements = e.secrets.Text(r.LeftOut), e.secrets.Review(&fixtures.Review{Requirements: r.Requirements}).Requirements
	fact.Rubric = &masked
	return r, pn.store.keep(fact)
}

func (pn *panel) examine(ctx context.Context, key caseKey, e examination) (*record.Rubric, error) {
	if _, err := pn.store.copyOf(key); err != nil {
		return nil, unwritable(err)
	}
	review, err := pn.review(ctx, e)
	if err == nil && review != nil {
		err = unwritable(e.secrets.Review(review).Save(filepath.Join(pn.store.run.Dir, layout.CaseDir(key.suite, key.name))))
	}
	if err != nil {
		return nil, err
	}
	r := &record.Rubric{Suite: key.suite, Name: key.name, LeftOut: unfair(review), Mined: e.MinedChecks()}
	for _, wanted := range e.wanted(review) {
		proof, err := pn.proof(ctx, e, review, wanted)
		if err != nil {
			return nil, err
		}
		r.Requirements, r.WrittenBy, r.Proofs = review.Requirements, review.WrittenBy, append(r.Proofs, proof)
	}
	r.Unproved = e.unprovedTurns(r.Proofs)
	if unproved := e.unproved(review, r.Proofs); r.LeftOut == "" && unproved != "" {
		grader, err := e.Grader(ctx, pn.space)
		if err != nil {
			return nil, err
		}
		r.LeftOut = leftOutFor(unproved, grader)
	}
	r.Digest = rubricDigest(r)
	return r, nil
}

// rubricDigest leaves out the words of a proof, which differ each time that it is made.
func rubricDigest(r *record.Rubric) string {
	all := fmt.Append(nil, r.LeftOut != "", r.Mined)
	for _, proof := range r.Held() {
		all = fmt.Append(all, proofKey(proof), (&fixtures.Review{Requirements: r.ProvedBy(proof)}).Digest())
	}
	return text.Hash(string(all))
}

// review returns the case's own review, or else the one that this judge makes for the
// run. It is nil if there can be none.
func (pn *panel) review(ctx context.Context, e examination) (*fixtures.Review, error) {
	if own := e.fixture.CurrentReview(); own != nil || e.unreviewable() != "" {
		return own, nil
	}
	fact, err := pn.learn("review "+e.judgeDigest+" "+e.fixture.Basis(), func() (fact journal.Fact, err error) {
		fact.Review, err = e.review(ctx)
		return fact, err
	})
	return fact.Review, err
}

// proof returns a wanted proof from wherever it is kept, or else has it made.
func (pn *panel) proof(ctx context.Context, e examination, review *fixtures.Review, wanted fixtures.Proof) (fixtures.Proof, error) {
	if proof, kept := findProof(e.fixture.Proofs, wanted); kept {
		return proof, nil
	}
	fact, err := pn.learn(proofKey(wanted), func() (journal.Fact, error) {
		proof, cached := findProof(cachedProofs(wanted), wanted)
		if cached {
			return journal.Fact{Proof: &proof}, nil
		}
		proof, err := e.prove(ctx, review, wanted)
		// A review that only this run has will not be met again.
		if err == nil && e.fixture.CurrentReview() != nil {
			cacheProof(proof)
		}
		return journal.Fact{Proof: &proof}, err
	})
	return *cmp.Or(fact.Proof, &wanted), err
}

// learn returns the fact with a key, which find is asked for only if the run lacks it.
// Callers that come together share one answer. A judgement that an earlier sitting
// left undecided is asked for again.
func (pn *panel) learn(key string, find func() (journal.Fact, error)) (journal.Fact, error) {
	_, err, _ := pn.asking.Do(key, func() (any, error) {
		known := pn.store.facts.Get(key)
		_, fresh := pn.asked.Load(key)
		if known.Key != "" && (fresh || known.Judgement == nil || !known.Judgement.Open()) {
			return nil, nil
		}
		fact, err := find()
		if err != nil {
			return nil, err
		}
		fact.Key = key
		pn.asked.Store(key, true)
		return nil, pn.store.keep(fact)
	})
	return pn.store.facts.Get(key), err
}
