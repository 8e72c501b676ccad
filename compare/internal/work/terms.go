package work

import (
	"strings"
	"unicode"
)

// A vocabulary is a set of terms: the parts of names, in lower case, that say
// what some work is about.
type vocabulary map[string]bool

// commonplace terms turn up in work on any subject.
var commonplace = vocabularyOf(`an and are as at be bool break by case const continue ctx def else err error export false fmt
	fn for from func function if import in int is it let new nil none not null of on or package pub range return self string
	struct that the this to true type use var with`)

func vocabularyOf(text string) vocabulary {
	v := vocabulary{}
	for term := range strings.FieldsSeq(text) {
		v[term] = true
	}
	return v
}

// terms returns those of the changed words and of their neighbours, which tell
// where in a file the change is.
func (m *Meter) terms(w Work) vocabulary {
	words := map[word]bool{}
	for _, p := range w {
		for key := range p.pairs {
			words[key.left], words[key.right] = true, true
		}
	}
	v := vocabulary{}
	for id := range words {
		m.addTerms(v, id)
	}
	return v
}

// changedTerms returns those of the words that are gained or lost.
func (m *Meter) changedTerms(w Work) vocabulary {
	v := vocabulary{}
	for _, p := range w {
		counts := map[word]int{}
		for key, n := range p.pairs {
			counts[key.right] += n
		}
		for id, n := range counts {
			if n != 0 {
				m.addTerms(v, id)
			}
		}
	}
	return v
}

func (m *Meter) addTerms(v vocabulary, id word) {
	stems, ok := m.stems[id]
	if !ok {
		stems = stemsOf(m.words[id])
		m.stems[id] = stems
	}
	for _, stem := range stems {
		v[stem] = true
	}
}

// stemsOf splits a name at underscores and capitals, and drops a plural's s.
func stemsOf(name string) []string {
	var stems []string
	add := func(part string) {
		if part = strings.ToLower(strings.Trim(part, "_")); part != "" && !commonplace[part] {
			if len(part) > 3 {
				part = strings.TrimSuffix(part, "s")
			}
			stems = append(stems, part)
		}
	}
	start, previous := 0, rune(0)
	for i, r := range name {
		if r == '_' || unicode.IsUpper(r) && unicode.IsLower(previous) {
			add(name[start:i])
			start = i
		}
		previous = r
	}
	add(name[start:])
	return stems
}

// within returns the share of v that other holds. Nothing is within anything.
func (v vocabulary) within(other vocabulary) float64 {
	if len(v) == 0 {
		return 1
	}
	held := 0
	for term := range v {
		if other[term] {
			held++
		}
	}
	return float64(held) / float64(len(v))
}

// overlap returns the share of the smaller vocabulary that the larger holds.
func (v vocabulary) overlap(other vocabulary) float64 {
	if len(other) < len(v) {
		return other.within(v)
	}
	return v.within(other)
}
