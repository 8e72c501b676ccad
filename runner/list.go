package runner

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/redact"
	"replaybench/internal/text/inert"
	"replaybench/runner/record"
	"replaybench/suites"
)

// A Listing is what [List] found.
type Listing struct {
	Cases []Listed `json:"cases"`
	// Sample is nil unless the cases are those that a sample picks.
	Sample *record.Sample `json:"sample"`
}

// Listed is what a case's files say of it, with its secrets masked. What they do
// not say is zero.
type Listed struct {
	// Suite is empty for a fixture that no suite names.
	Suite string `json:"suite"`
	Name  string `json:"name"`
	Dir   string `json:"dir"`
	// Prompt is that of the first replayed turn, as its user typed it.
	Prompt string `json:"prompt"`
	// Date, Session and Model are the recording's.
	Date    *time.Time `json:"date"`
	Session string     `json:"session"`
	Model   string     `json:"model"`
	// Turns counts those that are replayed.
	Turns int   `json:"turns"`
	Size  *Size `json:"size"`
	// GradedBy lists what is known to grade it, and MayBeGradedBy what only a run can
	// settle: requirements with no proof yet, and likeness for the turns that no check covers.
	GradedBy      []record.GradedBy `json:"graded_by"`
	MayBeGradedBy []record.GradedBy `json:"may_be_graded_by"`
	// Requirements is nil if no judge would grade it, or it is not replayed.
	Requirements *Standing `json:"requirements"`
	// LeftOut is nil if the case may count. Its checks or its review can still leave it out.
	LeftOut *Omission `json:"left_out"`
}

// An Omission says why a case is left out.
type Omission struct {
	Cause  Cause  `json:"cause"`
	Reason string `json:"reason"`
}

// List describes the cases of the suites, the excluded and the broken too, in order of
// suite and name. It runs nothing. Of the options it uses Sample, Only and Warn.
func List(all []*suites.Suite, o Options) Listing {
	o.complete()
	prospects := survey(all)
	warnOfLackingJudges(prospects, all, o)
	picked, sample := drawSample(prospects, all, o)
	if sample != nil {
		prospects = slices.DeleteFunc(prospects, func(c prospect) bool { return !picked[c.key()] })
	}
	type job struct {
		prospect
		name string
	}
	var jobs []job
	for _, c := range prospects {
		jobs = append(jobs, job{c, c.Name})
	}
	secrets := map[*suites.Suite]*redact.Secrets{}
	for _, s := range all {
		if secrets[s] = suiteSecrets(s); sample != nil {
			continue
		}
		for cause, omitted := range map[Cause][]suites.Omitted{ExcludedBySuite: s.Excluded, Broken: s.Broken} {
			for _, c := range omitted {
				jobs = append(jobs, job{prospect{Case: suites.Case{Fixture: c.Fixture, Dir: c.Dir}, suite: s, cause: cause, reason: c.Reason}, c.Name})
			}
		}
	}
	cases := make([]Listed, len(jobs))
	inParallel(len(jobs), func(i int) { cases[i] = jobs[i].listed(jobs[i].name, secrets[jobs[i].suite]) })
	slices.SortFunc(cases, func(a, b Listed) int {
		return cmp.Or(cmp.Compare(a.Suite, b.Suite), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Dir, b.Dir))
	})
	return Listing{Cases: cases, Sample: sample}
}

// warnOfLackingJudges says what a run would refuse a suite for, though no case is broken.
func warnOfLackingJudges(prospects []prospect, all []*suites.Suite, o Options) {
	for _, s := range all {
		var names []string
		for _, c := range prospects {
			if c.suite == s && c.cause == "" && lacksJudge(s) && !c.prepared.HasChecks() {
				names = append(names, c.Name)
			}
		}
		if len(names) > 0 {
			o.Warn(needsJudge(s.Path, names...).Error())
		}
	}
}

// listed takes the name apart, since a fixture that did not load has none.
func (c prospect) listed(name string, secrets *redact.Secrets) Listed {
	l := Listed{Suite: c.suite.Name, Name: name, Dir: filepath.ToSlash(c.Dir), GradedBy: []record.GradedBy{}, MayBeGradedBy: []record.GradedBy{}}
	if c.Fixture != nil {
		secrets = secrets.LearnFixture(c.Fixture)
		c.describeRecording(&l, secrets)
	}
	if c.prepared != nil && c.err == nil && isJudged(c.suite, c.Case, c.judgeDigest) {
		standing := c.examination().standing()
		l.Requirements = new(maskValue(secrets.LearnJSON(mustJSON(standing)), standing))
	}
	if c.cause != "" {
		l.LeftOut = &Omission{c.cause, maskedText(secrets, c.reason)}
	} else {
		c.describeGraders(&l)
	}
	return l
}

// maskedText also masks a secret that is whole only once a terminal has dropped the escapes in it.
func maskedText(secrets *redact.Secrets, text string) string {
	text = secrets.Text(text)
	if plain := inert.Plain(text); plain != text {
		if masked := secrets.Text(plain); masked != plain {
			return masked
		}
	}
	return text
}

func (c prospect) describeRecording(l *Listed, secrets *redact.Secrets) {
	var turns []fixtures.Turn
	if c.prepared != nil {
		turns = c.prepared.Replayed()
	} else {
		turns = c.Recording()[c.ReplayFrom-1:]
	}
	l.Prompt, l.Turns, l.Size = maskedText(secrets, typedPrompt(c.Session, turns[0])), len(turns), sizeOf(c.Fixture)
	if date := dateOf(turns); !date.IsZero() {
		l.Date = &date
	}
	model := c.Source.Model
	for _, turn := range turns {
		model = cmp.Or(model, turn.Model)
	}
	l.Session, l.Model = secrets.Known(c.Source.Session), secrets.Known(model)
}

// typedPrompt returns a slash command as it was typed, and not what the agent made of it.
func typedPrompt(s *session.Session, turn fixtures.Turn) string {
	for i := range s.Events {
		if e := &s.Events[i]; e.Kind == session.KindPrompt && e.Turn == turn.ID && strings.TrimSpace(e.Typed) != "" {
			return e.Typed
		}
	}
	return turn.Prompt
}

func (c prospect) describeGraders(l *Listed) {
	switch r := l.Requirements; {
	case r == nil, r.State == Failed:
	case r.State == Held:
		l.GradedBy = append(l.GradedBy, record.ByRequirements)
	default:
		l.MayBeGradedBy = append(l.MayBeGradedBy, record.ByRequirements)
	}
	if c.prepared.HasChecks() {
		l.GradedBy = append(l.GradedBy, record.ByChecks)
	}
	settings := c.suite.Settings
	switch {
	case l.Requirements != nil, lacksJudge(c.suite), settings.Likeness.Advisory:
	case !c.prepared.HasChecks():
		l.GradedBy = append(l.GradedBy, record.ByLikeness)
	case slices.ContainsFunc(c.prepared.Replayed(), func(t fixtures.Turn) bool { return t.After.Known() }):
		l.MayBeGradedBy = append(l.MayBeGradedBy, record.ByLikeness)
	}
}
