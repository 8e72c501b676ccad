package work

import (
	"slices"
	"strings"
	"unicode"
)

// A vocabulary is a sorted set of terms: the parts of names, in lower case,
// that say what some work is about.
type vocabulary []word

// commonplace terms turn up in work on any subject. They are in order.
var commonplace = strings.Fields(`an and are as at be bool break by case const continue ctx def else err error export false fmt
	fn for from func function if import in int is it let new nil none not null of on or package pub range return self string
	struct that the this to true type use var with`)

// terms returns those of the changed words and of their neighbours, which tell
// where in a file the change is.
func (m *Meter) terms(w Work) vocabulary {
	var v vocabulary
	m.visit++
	for _, p := range w {
		for key := range p.pairs {
			for _, id := range [...]word{key.left, key.right} {
				if m.visited[id] != m.visit {
					m.visited[id], v = m.visit, append(v, id)
				}
			}
		}
	}
	return m.termsOf(v)
}

// changedTerms returns those of the words that are gained or lost.
func (m *Meter) changedTerms(w Work) vocabulary {
	var v vocabulary
	for _, p := range w {
		counts := map[word]int{}
		for key, n := range p.pairs {
			counts[key.right] += n
		}
		for id, n := range counts {
			if n != 0 {
				v = append(v, id)
			}
		}
	}
	return m.termsOf(v)
}

func (m *Meter) termsOf(words []word) vocabulary {
	slices.Sort(words)
	v := make(vocabulary, 0, len(words))
	for _, id := range slices.Compact(words) {
		v = m.appendTerms(v, id)
	}
	slices.Sort(v)
	return slices.Compact(v)
}

// appendTerms splits a name at underscores and capitals, and drops a plural's s.
func (m *Meter) appendTerms(v vocabulary, id word) vocabulary {
	name := m.words[id]
	add := func(part string) {
		part = strings.ToLower(strings.Trim(part, "_"))
		if _, common := slices.BinarySearch(commonplace, part); common || part == "" {
			return
		}
		if len(part) > 3 {
			part = strings.TrimSuffix(part, "s")
		}
		if part == name {
			v = append(v, id)
		} else {
			v = append(v, m.intern(part))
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
	return v
}

func (v vocabulary) has(term word) bool {
	_, found := slices.BinarySearch(v, term)
	return found
}

// within returns the share of v that other holds. Nothing is within anything.
func (v vocabulary) within(other vocabulary) float64 {
	if len(v) == 0 {
		return 1
	}
	held := 0
	for _, term := range v {
		if other.has(term) {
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
