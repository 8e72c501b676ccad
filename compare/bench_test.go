package compare_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sergi/go-diff/diffmatchpatch"

	"replaybench/compare"
	"replaybench/fixtures"
)

func benchTurns(b *testing.B, name string, original, replay []fixtures.Turn) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			mustCompare(b, original, replay, compare.Options{})
		}
	})
}

func BenchmarkTinyTrial(b *testing.B) {
	fix := swap("shop/cart.go", "item.Price", "item.Price * item.Count")
	original, other := turnsOf(shop, fix), turnsOf(shop, swap("shop/cart.go", "item.Price", "item.Count * item.Price"))
	original[0].Calls = commands("cat shop/cart.go", "go test ./...")
	other[0].Calls = original[0].Calls
	benchTurns(b, "same", original, original)
	benchTurns(b, "other", original, other)
}

// BenchmarkRewrite has each side rewrite a file of 20,000 lines in its own way.
// go-diff is given just one of the three pairs of texts that this compares.
func BenchmarkRewrite(b *testing.B) {
	for name, kept := range map[string][]string{"every line": nil, "but for braces": {"}\n", "\t}\n", "\n"}} {
		random := rand.New(rand.NewPCG(1, 2))
		text := func(prefix string) files {
			lines := make([]string, 20_000)
			for i := range lines {
				if lines[i] = fmt.Sprintf("\t%s%d := compute(%[1]s, %[2]d)\n", prefix, i); kept != nil && random.IntN(4) == 0 {
					lines[i] = kept[random.IntN(len(kept))]
				}
			}
			return files{"big.go": strings.Join(lines, "")}
		}
		start, recorded := text("old"), text("fresh")
		benchTurns(b, name+"/compare", turnsOf(start, recorded), turnsOf(start, text("other")))
		b.Run(name+"/go-diff", func(b *testing.B) {
			differ := diffmatchpatch.New()
			differ.DiffTimeout = 0
			for b.Loop() {
				before, after, lines := differ.DiffLinesToRunes(start["big.go"], recorded["big.go"])
				differ.DiffCharsToLines(differ.DiffMainRunes(before, after, false), lines)
			}
		})
	}
}

func BenchmarkScale(b *testing.B) {
	for _, n := range []int{100, 1000} {
		recorded, replayed := files{}, files{}
		var recordedSteps, replayedSteps []files
		for i := range n {
			path, mark := fmt.Sprintf("p%d/a.go", i), fmt.Sprintf("var v%d int\n", i)
			recorded[path], replayed[path] = mark+discountFunc, mark+rebateFunc
			recordedSteps, replayedSteps = append(recordedSteps, files{"a.go": recorded[path]}), append(replayedSteps, files{"a.go": replayed[path]})
		}
		benchTurns(b, fmt.Sprint(n, " files"), turnsOf(nil, recorded), turnsOf(nil, replayed))
		benchTurns(b, fmt.Sprint(n, " turns"), turnsOf(nil, recordedSteps...), turnsOf(nil, replayedSteps...))

		original, replay := turnsOf(nil, nil), turnsOf(nil, nil)
		for i := range 10 * n {
			original[0].Calls = append(original[0].Calls, commands(fmt.Sprintf("cat f%d.go", i%50))...)
			replay[0].Calls = append(replay[0].Calls, commands(fmt.Sprintf("cat f%d.go", i*i%47))...)
		}
		benchTurns(b, fmt.Sprint(10*n, " calls"), original, replay)
	}
}
