package redact

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// A rule is one entry of gitleaks' configuration. Only the data is taken from
// gitleaks: its detector compiles every rule up front and runs each on the
// whole text.
type rule struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	Allowlists      []*allowlist

	pattern func() *regexp.Regexp
	// reach is how far behind a keyword a match may start its last line.
	reach int
	// accepts, if set, takes the place of Entropy and the allowlists. It is asked
	// about what the rule captured, or about each of its values.
	accepts func(value string) bool
	values  func(captured string) []string
}

// A value may stand on the line after its name, and a command may go on for many lines.
const usualReach, longReach = 48, 1 << 10

type allowlist struct {
	RegexTarget               string
	Regexes, Paths, StopWords []string

	compile  sync.Once
	patterns []*regexp.Regexp
}

type ruleSet struct {
	Allowlist *allowlist
	Rules     []*rule

	keywords *ahocorasick.Trie
	// byKeyword is indexed like the patterns of keywords.
	byKeyword [][]*rule
	// exempt matches the files that gitleaks does not scan, such as lock files.
	exempt func() *regexp.Regexp
}

const genericRule = "generic-api-key"

// conversationRules catch what people paste and gitleaks, made for source code,
// lets pass.
func conversationRules() []*rule {
	return []*rule{
		{ID: "model-api-key", Keywords: []string{"sk-"}, Entropy: 3.5, Regex: `\b(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{24,}|[A-Za-z0-9]{32,}))`},
		{ID: "authorization-header", Keywords: []string{"bearer ", "basic "}, Entropy: 3.5, Regex: `(?i)(?:\bbearer|authorization\W{1,4}basic) ([\w.~+/-]{20,}=*)`},
	}
}

var loadRules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{}
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), set); err != nil {
		panic("the built-in rules are malformed: " + err.Error())
	}
	var keywords []string
	for _, r := range slices.Concat(set.Rules, conversationRules(), passwordRules()) {
		if r.Regex == "" || r.Path != "" {
			continue
		}
		r.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(r.adapted()) })
		if r.reach = cmp.Or(r.reach, usualReach); strings.HasPrefix(r.ID, "curl-") {
			r.reach = longReach
		}
		for _, keyword := range r.Keywords {
			at := slices.Index(keywords, strings.ToLower(keyword))
			if at < 0 {
				at, keywords, set.byKeyword = len(keywords), append(keywords, strings.ToLower(keyword)), append(set.byKeyword, nil)
			}
			set.byKeyword[at] = append(set.byKeyword[at], r)
		}
	}
	set.keywords = ahocorasick.NewTrieBuilder().AddStrings(keywords).Build()
	set.exempt = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:" + strings.Join(set.Allowlist.Paths, ")|(?:") + ")")
	})
	return set
})

// adapted returns the rule's expression without the lead-in that takes most of
// its time, and lets a secret end at punctuation, as it does in a sentence.
func (r *rule) adapted() string {
	const leadIn, ending = `[\w.-]{0,50}?`, `(?:[\x60'"\s;]|\\[nr]|$)`
	inProse := `(?:[^\w(]|$)`
	if r.ID == genericRule {
		inProse = `(?:[\x60'"\s;,&]|\\[nr]|$)`
	}
	return strings.NewReplacer(leadIn, "", ending, inProse).Replace(r.Regex)
}

// allows reports whether a match is a known false alarm.
func (a *allowlist) allows(secret, match, line string) bool {
	a.compile.Do(func() {
		for _, expression := range a.Regexes {
			a.patterns = append(a.patterns, regexp.MustCompile(expression))
		}
	})
	target := secret
	switch a.RegexTarget {
	case "match":
		target = match
	case "line":
		target = line
	}
	lower := strings.ToLower(secret)
	return slices.ContainsFunc(a.patterns, func(p *regexp.Regexp) bool { return p.MatchString(target) }) ||
		slices.ContainsFunc(a.StopWords, func(word string) bool { return strings.Contains(lower, word) })
}

// entropy returns Shannon's entropy of text, in bits a byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, n := range counts {
		if share := float64(n) / float64(len(text)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
