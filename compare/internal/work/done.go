package work

import (
	"path"
	"slices"
)

// An area is a set of files in any of which a piece of work may rightly be
// done: those of one type in one folder, or all the docs.
type area struct {
	role     Role
	dir, ext string
}

func (p Piece) area() area {
	if p.Role == Doc {
		return area{role: Doc}
	}
	return area{p.Role, path.Dir(p.Path), path.Ext(p.Path)}
}

// Work counts in full once it has this share of its terms in common with what
// was asked, and in proportion below that. Another file or turn needs more evidence.
const (
	relatedInSameFile    = 0.15
	relatedElsewhere     = 0.4
	relatedInAnotherTurn = 0.6
)

// Done returns the share of asked, from 0 to 1, that offered accounts for. It
// goes by amount and subject and not by text, since right answers differ.
func (m *Meter) Done(asked, offered Work) float64 {
	size := float64(asked.Size())
	subject := m.terms(asked)
	need, have := map[area]float64{}, map[area]float64{}
	var areas []area
	for _, p := range asked {
		if need[p.area()] == 0 {
			areas = append(areas, p.area())
		}
		need[p.area()] += float64(p.Size())
	}
	// Work in another folder counts only beside work in a file that was asked for.
	wiredIn := slices.ContainsFunc(asked, func(p Piece) bool { return offered.counterpart(p).Size() > 0 })
	abroad := 0.0
	for _, p := range offered {
		if p.Role.tier() != asked[0].Role.tier() {
			continue
		}
		enough := relatedElsewhere
		if asked.counterpart(p).Size() > 0 {
			enough = relatedInSameFile
		}
		credit := amount(p, asked) * min(1, m.terms(Work{p}).overlap(subject)/enough)
		if need[p.area()] > 0 {
			have[p.area()] += credit
		} else if wiredIn {
			abroad += credit
		}
	}
	done := 0.0
	for _, a := range areas {
		done += min(need[a], have[a])
		abroad += max(0, have[a]-need[a])
	}
	if done += abroad / 2; done >= size {
		return 1
	}
	return max(done, float64(asked.Shared(offered))) / size
}

// amount is the size of p, less the removals that go beyond what it adds and
// what was asked: deleting a file does not do the work that it needed.
func amount(p Piece, asked Work) float64 {
	return float64(p.gained + min(p.lost, max(p.gained, asked.counterpart(p).lost)))
}

// DoneAmong is Done for a replay's work over many turns, of which others is
// what the recording's other turns asked for. Work that may be meant for those
// counts only with the terms that set this turn apart.
func (m *Meter) DoneAmong(asked, offered Work, others ...Work) float64 {
	sameTier := func(p Piece) bool { return p.Role.tier() == asked[0].Role.tier() }
	own, unclaimed := m.changedTerms(asked), offered.Where(func(p Piece) bool { return asked.Touches(p.Path) })
	rest := offered
	for _, other := range others {
		other = other.Where(sameTier)
		rest, own = rest.Without(other), slices.DeleteFunc(own, m.changedTerms(other).has)
		// Work that is missing from its own file may be in any of its area.
		strayed := map[area]bool{}
		for _, p := range other {
			strayed[p.area()] = strayed[p.area()] || !offered.Touches(p.Path)
		}
		unclaimed = unclaimed.Where(func(p Piece) bool { return !other.Touches(p.Path) && !strayed[p.area()] })
	}
	done := max(m.Done(asked, unclaimed), float64(asked.Shared(rest))/float64(asked.Size()))
	if len(own) == 0 {
		return done
	}
	found := own.within(m.changedTerms(rest.Where(sameTier)))
	return max(done, m.Done(asked, rest)*min(1, found/relatedInAnotherTurn))
}
