package runner

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

// madeUp returns cases of which half are from one session, and most are small.
func madeUp(count int) (cases []trait) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		session := fmt.Sprint(random.IntN(60) * (i % 2))
		cases = append(cases, trait{caseKey{"core", fmt.Sprint("case-", i)}, session, int64(100 * random.ExpFloat64()), random.Int64N(1 << 24)})
	}
	return cases
}

func TestASampleIsSpreadOverSessionsSizesAndDates(t *testing.T) {
	cases := madeUp(300)
	picked, sessions := spread(cases, 30), map[string]bool{}
	for name, measure := range map[string]func(trait) int64{"size": func(c trait) int64 { return c.lines }, "date": func(c trait) int64 { return c.date }} {
		slices.SortFunc(cases, func(a, b trait) int { return int(measure(a) - measure(b)) })
		for third := range slices.Chunk(cases, 100) {
			count := 0
			for _, c := range third {
				if picked[c.caseKey] {
					count, sessions[c.session] = count+1, true
				}
			}
			if count < 9 || count > 11 {
				t.Errorf("a third by %s has %d of 30 picks", name, count)
			}
		}
	}
	if len(picked) != 30 || len(sessions) != 30 {
		t.Errorf("%d picks from %d sessions, want 30 from 30", len(picked), len(sessions))
	}
}

func TestASampleIgnoresOrderAndHoldsTheSmallerOne(t *testing.T) {
	cases := madeUp(300)
	want := spread(cases, 30)
	slices.Reverse(cases)
	if !maps.Equal(spread(cases, 30), want) {
		t.Error("the order of the cases moves the pick")
	}
	larger := spread(cases, 31)
	for key := range want {
		if !larger[key] {
			t.Errorf("a sample of 31 lacks %s", key)
		}
	}
}

func TestAFewNewCasesMoveLittleOfASample(t *testing.T) {
	cases, kept := madeUp(400), 0
	for count := 300; count < 400; count += 5 {
		after := spread(cases[:count+5], 30)
		for key := range spread(cases[:count], 30) {
			if after[key] {
				kept++
			}
		}
	}
	if t.Logf("%.1f of 30 picks stay", float64(kept)/20); kept < 20*26 {
		t.Error("five new cases move too many picks")
	}
}
