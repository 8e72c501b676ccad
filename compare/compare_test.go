package compare_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/testkit/testenv"
)

func TestForbidden(t *testing.T) {
	options := compare.Options{Forbid: []string{"mail/**", "*.py"}, Ignore: []string{"**"}}
	for name, tt := range map[string]struct {
		diff []byte
		want []string
	}{
		"elsewhere":  {diffOf(shop, shop.with(addDiscount)), nil},
		"spacing":    {diffOf(shop, shop.with(swap("mail/send.go", "\n\n", "\n"))), []string{"mail/send.go"}},
		"moved out":  {diffOf(shop, shop.with(files{"tool.py": gone, "bin/tool": shop["tool.py"]})), []string{"tool.py"}},
		"moved in":   {diffOf(shop, shop.with(files{"README.md": gone, "mail/.a": shop["README.md"]})), []string{"mail/.a"}},
		"deleted":    {diffOf(shop, shop.with(files{"tool.py": gone})), []string{"tool.py"}},
		"executable": {[]byte("diff --git a/tool.py b/tool.py\nold mode 100644\nnew mode 100755\n"), []string{"tool.py"}},
	} {
		t.Run(name, func(t *testing.T) {
			replay := turnsOf(shop, nil, nil, nil)
			replay[0].After.Diff, replay[1].After.Diff = tt.diff, tt.diff
			turns := mustCompare(t, turnsOf(shop, nil, nil, nil), replay, options).Turns
			// The second turn leaves the change alone, and the third takes it back.
			if diff := cmp.Diff([][]string{tt.want, nil, nil}, [][]string{turns[0].Forbidden, turns[1].Forbidden, turns[2].Forbidden}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFit(t *testing.T) {
	newFile := files{"shop/discount.go": "package shop\n" + discountFunc}
	for prompt, want := range map[string][]string{
		"Now test Discounted.":                      {"Discounted"},
		"Log each call of `shop.Discounted()`":      {"Discounted"},
		"Tidy discount.go.":                         {"shop/discount.go"},
		"Tidy /home/me/app/shop/discount.go please": {"shop/discount.go"},
		"Discounted carts need a discount banner.":  nil,
		"Make Total use fmt.Errorf, in cart.go":     nil,
		"Write Refund in refund.go":                 nil,
	} {
		original := turnsOf(shop, newFile, nil)
		original[1].Prompt = prompt
		got := mustCompare(t, original, turnsOf(shop, addRebate), compare.Options{}).Turns[0]
		if !slices.Equal(got.Stale, want) || (got.Fit == compare.FitDiverged) != (want != nil) {
			t.Errorf("%q: got %s %v, want %v", prompt, got.Fit, got.Stale, want)
		}
	}
}

func TestDriftIsCountedInUTF16Units(t *testing.T) {
	const units = len("a") + len("-x\n") + len("+..\n")
	for budget, want := range map[int]compare.Fit{0: compare.FitResume, units: compare.FitResume, units - 1: compare.FitDrift} {
		got := mustCompare(t, turnsOf(nil, files{"a": "😀\n"}), turnsOf(nil, files{"a": "x\n"}), compare.Options{DriftBudget: budget}).Turns[0]
		if got.Fit != want || got.DriftUnits != units {
			t.Errorf("budget %d: got %s with %d units", budget, got.Fit, got.DriftUnits)
		}
	}
}

func TestDivergence(t *testing.T) {
	usual := commands("cat shop/cart.go", "cat README.md", "go test ./...")
	failing := slices.Clone(usual)
	failing[2].Outcome = session.Failed
	for want, tt := range map[string]struct {
		changes files
		calls   []session.Call
		errors  []string
	}{
		"":                                                {addDiscount, commands("ls", "head README.md", "cd shop && sed -n 1,9p cart.go", "go test -run Total . | tail"), nil},
		"turn 1: never edits shop/cart.go":                {nil, nil, []string{"overloaded"}},
		"turn 1: also edits shop/stock.go":                {addDiscount.with(addRestock), usual, nil},
		"turn 1: also edits README.md":                    {addDiscount.with(addDocs), usual, nil},
		"turn 1: never ran the tests":                     {addDiscount.with(addDocs), usual[:2], nil},
		"turn 1: its last run of the tests failed":        {addDiscount, failing, nil},
		"turn 1: meets an error: overloaded":              {addDiscount, usual, []string{"overloaded"}},
		"turn 1: loops: repeats read a.go 4 times":        {addDiscount, slices.Repeat(commands("cat a.go", "go test"), 4), nil},
		"turn 1: edits shop/cart.go differently":          {addRebate, usual, nil},
		"turn 1: changes go.mod, which the suite forbids": {addDiscount.with(files{"go.mod": "x"}), usual, nil},
	} {
		original, replay := turnsOf(shop, addDiscount), turnsOf(shop, tt.changes)
		original[0].Calls, replay[0].Calls, replay[0].Errors = usual, slices.Clone(tt.calls), tt.errors
		if got := mustCompare(t, original, replay, compare.Options{Forbid: []string{"go.mod"}}).Divergence; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReplayThatEndsEarly(t *testing.T) {
	original := turnsOf(shop, addDiscount, addRestock)
	result := mustCompare(t, original, original[:1], compare.Options{})
	if result.Divergence != "turn 2: is never reached" || result.Turns[1].Graded || !slices.Equal(result.Final.Missed, []string{"shop/stock.go"}) {
		t.Errorf("got %q and %+v", result.Divergence, result.Final)
	}
}

func TestBadInput(t *testing.T) {
	good := turnsOf(shop, addDiscount, addDocs)
	withDiff := func(diff string) []fixtures.Turn {
		return []fixtures.Turn{{Turn: good[0].Turn, After: fixtures.Tree{Diff: []byte(diff), Trust: fixtures.Verified}}}
	}
	for want, tt := range map[string]struct {
		replay  []fixtures.Turn
		options compare.Options
	}{
		"the replay's diff after turn 1: not a git patch": {replay: withDiff("hello")},
		`a hunk of "a" is out of place`:                   {replay: withDiff("--- a/a\n+++ b/a\n@@ -5 +5 @@\n-x\n+y\n@@ -2 +2 @@\n-x\n+y\n")},
		"the replay has turn 1 where turn 3 belongs":      {replay: []fixtures.Turn{good[1], good[0]}},
		`"a[" is not a path pattern`:                      {options: compare.Options{Forbid: []string{"a["}}},
		"likeness: min_done is NaN":                       {options: compare.Options{Likeness: compare.Likeness{MinDone: math.NaN()}}},
		"likeness: max_destroyed is 0.5":                  {options: compare.Options{Likeness: compare.Likeness{MaxDestroyed: 0.5}}},
		"likeness: destroyed_slack is -1":                 {options: compare.Options{Likeness: compare.Likeness{MaxDestroyed: 1, DestroyedSlack: -1}}},
	} {
		if _, err := compare.Turns(good, tt.replay, tt.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// The checks of the recorded task cover its first turn alone.
func TestRecordedTaskNeedsEveryTurn(t *testing.T) {
	dir := testenv.Data(t, "recorded", "codex")
	original := turnsOf(nil, nil, nil, nil)
	for i, name := range []string{"after-turn1.diff", "after-turn2.diff", "final.diff"} {
		original[i].After.Diff = []byte(testenv.Read(t, filepath.Join(dir, name)))
	}
	for last, want := range []map[int]string{{2: "never edits mul.go", 3: "never edits calc.go"}, {3: "never edits calc.go"}, nil} {
		replay := slices.Clone(original)
		for i := last; i < len(replay); i++ {
			replay[i].After = original[last].After
		}
		wantFailures(t, original, replay, compare.Options{Covered: []int{1}}, want)
	}
}
