package toolcall

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"replaybench/fixtures/session"
)

func describe(acts []Act) string {
	parts := make([]string, len(acts))
	for i, act := range acts {
		if parts[i] = string(act.Kind) + " " + act.Target; act.Tests {
			parts[i] += " (tests)"
		}
	}
	return strings.Join(parts, "; ")
}

func TestCommandsAreClassedByWhatTheyDo(t *testing.T) {
	for script, want := range map[string]string{
		"cat a.go 'b c.go'":                            "read a.go; read b c.go",
		"cd lib && sed -n '1,20p' a.go":                "read lib/a.go",
		"nl -ba a.go | sed -n 1,9p":                    "read a.go",
		"head -n 20 ./a.go 2>/dev/null":                "read a.go",
		`rg -n "func Add" . | head -5`:                 "search func Add",
		"git grep TODO":                                "search TODO",
		"sed -i '' -e 's/a/b/' a.go b.go":              "edit a.go; edit b.go",
		"perl -pi -e 's/a/b/' a.go":                    "edit a.go",
		"cat > a.go <<'EOF'\nrm -rf x\nEOF":            "edit a.go",
		"echo hi | tee -a log.md":                      "edit log.md",
		"git mv a.go b.go":                             "edit a.go; edit b.go",
		"CI=1 timeout 60 go test ./... > out.txt 2>&1": "run go test ./... (tests)",
		"bash -lc 'uv run pytest -q'":                  "run pytest -q (tests)",
		"npm run test:unit; ./run_tests.sh":            "run npm run test:unit (tests); run run_tests.sh (tests)",
		"go vet ./... && git commit -m 'add test'":     "run go vet ./...; run git commit -m add test",
		"cat a_test.go; test -f b":                     "read a_test.go",
		"go build ./a_test.go":                         "run go build ./a_test.go",
		"echo done":                                    "run echo done",
		"if (":                                         "run if (",
	} {
		turn := session.Turn{Calls: []session.Call{{Action: session.ActionRun, Command: script}}}
		if got := describe(Of(&turn)); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func reads(paths ...string) []Act {
	return Of(&session.Turn{Calls: []session.Call{{Action: session.ActionRead, Paths: paths}}})
}

func TestShortenFindsEachWorkingFolder(t *testing.T) {
	for name, tt := range map[string]struct{ a, b []Act }{
		"absolute and relative": {reads("/home/me/app/a.go", "/home/me/app/lib/a.go"), reads("a.go", "./lib/a.go")},
		"two roots":             {reads(`C:\app\a.go`, `C:\app\lib\a.go`), reads("/tmp/t1/a.go", "/tmp/t1/lib/a.go")},
	} {
		Shorten([][]Act{tt.a}, [][]Act{tt.b}, nil)
		if want := "read a.go; read lib/a.go"; describe(tt.a) != want || describe(tt.b) != want {
			t.Errorf("%s: got %q and %q", name, describe(tt.a), describe(tt.b))
		}
	}
}

func TestAlignPairsAllThatItCan(t *testing.T) {
	paths := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d"}), 1, 1500)
	rapid.Check(t, func(t *rapid.T) {
		a, b := reads(paths.Draw(t, "a")...), reads(paths.Draw(t, "b")...)
		var inA, inB []int
		missing, added := map[string]bool{}, map[string]bool{}
		for _, row := range Align(a, b) {
			inA, inB = append(inA, row.Original), append(inB, row.Replay)
			switch {
			case row.Replay < 0:
				missing[a[row.Original].Target] = true
			case row.Original < 0:
				added[b[row.Replay].Target] = true
			case a[row.Original].Target != b[row.Replay].Target:
				t.Fatalf("%+v pairs unlike acts", row)
			}
		}
		for target := range missing {
			if added[target] {
				t.Fatalf("%s is both missing and added", target)
			}
		}
		absent := func(i int) bool { return i < 0 }
		inA, inB = slices.DeleteFunc(inA, absent), slices.DeleteFunc(inB, absent)
		if len(inA) != len(a) || !slices.IsSorted(inA) || len(inB) != len(b) || len(slices.Compact(slices.Sorted(slices.Values(inB)))) != len(b) {
			t.Fatalf("got %v and %v", inA, inB)
		}
	})
}
