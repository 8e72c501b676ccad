package compare_test

import (
	"fmt"
	"testing"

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
