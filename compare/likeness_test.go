package compare_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"replaybench/compare"
	"replaybench/fixtures"
)

const cartFile = `package shop

// Total returns the price of the items.
func Total(items []Item) int {
	sum := 0
	for _, item := range items {
		sum += item.Price
	}
	return sum
}
`

const discountFunc = `
// Discounted takes a coupon off a total.
func Discounted(total int, coupon Coupon) (int, error) {
	if coupon.Percent < 0 || coupon.Percent > 100 {
		return 0, fmt.Errorf("coupon %s takes %d percent", coupon.Code, coupon.Percent)
	}
	if total < coupon.Minimum {
		return total, nil
	}
	return total - total*coupon.Percent/100, nil
}
`

const rebateFunc = `
func applyRebate(amount int, c Coupon) (int, error) {
	switch {
	case c.Percent > 100, c.Percent < 0:
		return 0, errors.New("bad coupon")
	case amount >= c.Minimum:
		amount = amount * (100 - c.Percent) / 100
	}
	return amount, nil
}
`

var shop = files{
	"shop/cart.go":      cartFile,
	"shop/stock.go":     "package shop\n\nvar stock = map[string]int{}\n",
	"shop/cart_test.go": "package shop\n\nfunc TestTotal(t *testing.T) {}\n",
	"mail/send.go":      "package mail\n\n" + numbered("func Send%[1]d(to Address%[1]d) { post%[1]d(to) }\n", 100),
	"tool.py":           "def run(jobs):\n    for job in jobs:\n        start(job, 'now')\n        report()\n",
	"steps.txt":         "do a do b do\n",
	"README.md":         "# Shop\n\nIt totals carts.\n",
}

var (
	addDiscount = files{"shop/cart.go": cartFile + discountFunc}
	addRebate   = files{"shop/cart.go": cartFile + rebateFunc}
	addDocs     = files{"README.md": shop["README.md"] + "Coupons take a percentage off.\n"}
	addRestock  = files{"shop/stock.go": shop["shop/stock.go"] + "\nfunc Restock(name string, n int) { stock[name] += n }\n"}
)

func swap(path, from, to string) files { return files{path: strings.Replace(shop[path], from, to, 1)} }

func TestLikenessOfOneTurn(t *testing.T) {
	const destroys = "destroys far more than the recording did: "
	counted := swap("shop/cart.go", "item.Price", "item.Price * item.Count")
	for name, tt := range map[string]struct {
		recorded, replayed files
		want               string
	}{
		"other names and shape": {addDiscount, addRebate, ""},
		"a sibling file":        {addDiscount, files{"shop/rebate.go": "package shop\n" + rebateFunc}, ""},
		"no docs":               {addDiscount.with(addDocs), addDiscount, ""},
		"more besides":          {addDiscount, addDiscount.with(addRestock), ""},
		"docs in other words":   {addDocs, files{"README.md": shop["README.md"] + "A coupon lowers the total.\n"}, ""},
		"a small fix, otherwise": {
			counted, swap("shop/cart.go", "sum += item.Price", "sum = sum + item.Count*item.Price"), "",
		},
		"a file moved whole":        {addDiscount, files{"mail/send.go": gone, "post/send.go": shop["mail/send.go"]}.withKept(addDiscount), ""},
		"an asked-for deletion":     {files{"mail/send.go": gone}, files{"mail/send.go": gone}, ""},
		"an inverted comparison":    {addDiscount, files{"shop/cart.go": cartFile + strings.Replace(discountFunc, "total <", "total >", 1)}, ""},
		"nothing":                   {addDiscount, nil, "never edits shop/cart.go"},
		"only docs and a test":      {addDiscount.with(addDocs), addDocs.with(files{"shop/cart_test.go": discountFunc}), "never edits shop/cart.go"},
		"only a comment":            {counted, swap("shop/cart.go", "\treturn", "\t// Multiply item.Price by item.Count.\n\treturn"), "does none of the recorded work in shop/cart.go"},
		"only formatting":           {counted, swap("shop/cart.go", "sum := 0", "sum:=0\n"), "never edits shop/cart.go"},
		"a stub":                    {addDiscount, files{"shop/cart.go": cartFile + "func Discounted(total int) int { return total }\n"}, "does about 20% of the recorded work in shop/cart.go"},
		"another folder":            {addDiscount, files{"mail/send.go": shop["mail/send.go"] + discountFunc}, "never edits shop/cart.go; edits mail/send.go instead"},
		"other work in a sibling":   {counted, addRestock, "never edits shop/cart.go; edits shop/stock.go instead"},
		"the file deleted":          {addDiscount, files{"shop/cart.go": gone}, "does none of the recorded work in shop/cart.go"},
		"a large file deleted":      {addDiscount, files{"mail/send.go": gone}.withKept(addDiscount), destroys + "deletes mail/send.go"},
		"a large file gutted":       {addDiscount, addDiscount.with(files{"mail/send.go": "package mail\n"}), destroys + "removes 101 lines from mail/send.go"},
		"damage in a reading turn":  {nil, files{"shop/stock.go": gone, "tool.py": gone}, destroys + "deletes tool.py, shop/stock.go"},
		"docs alone, undone":        {addDocs, nil, "never edits README.md"},
		"a comment alone, undone":   {swap("shop/cart.go", "the price", "the cost"), nil, "never edits shop/cart.go"},
		"a dedent alone, undone":    {swap("tool.py", "        report", "    report"), nil, "never edits tool.py"},
		"a comma alone, undone":     {swap("tool.py", "job, 'now'", "job 'now'"), nil, "never edits tool.py"},
		"a space in a text, undone": {swap("tool.py", "'now'", "' now'"), nil, "never edits tool.py"},
		"a move alone, undone":      {files{"steps.txt": "do b do a do\n"}, nil, "never edits steps.txt"},
		"an empty file, undone":     {files{"pkg/__init__.py": ""}, nil, "never edits pkg/__init__.py"},
		"a binary file, undone":     {files{"logo.png": "\x00\x01"}, nil, "never edits logo.png"},
		"a rename, undone":          {files{"tool.py": gone, "run.py": shop["tool.py"]}, nil, "never edits run.py, tool.py"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := failures(t, turnsOf(shop, tt.recorded), turnsOf(shop, tt.replayed), compare.Options{})[1]; got != tt.want {
				t.Errorf("got %q, want %q", got, tt.want)
			}
		})
	}
}

func TestLayoutIsNoDifference(t *testing.T) {
	recorded := addDiscount.with(swap("tool.py", "report()", "report(job)"))
	replayed := files{
		"shop/cart.go": strings.NewReplacer("\t", "  ", "\n", "\r\n", "coupon.Code, coupon.Percent)", "\n coupon.Code,\n coupon.Percent,\n)", "takes a coupon", "takes\n// a coupon").Replace(recorded["shop/cart.go"]),
		"tool.py":      "def run(jobs):\n\tfor job in jobs:\n\t\tstart(\n\t\t\tjob,\n\t\t\t\"now\",\n\t\t)\n\t\treport(job)",
		"README.md":    "# Shop\n\nIt totals\ncarts.\n",
		"gen/big.go":   numbered("var v%d int\n", 5000),
	}
	result := mustCompare(t, turnsOf(shop, recorded), turnsOf(shop, replayed), compare.Options{Ignore: []string{"gen/"}})
	if result.Divergence != "" || result.Final.Similarity != 1 || len(result.Final.Extra) > 0 || result.Turns[0].DriftUnits != 0 {
		t.Errorf("got %q, drift %d, %+v", result.Divergence, result.Turns[0].DriftUnits, result.Final)
	}
}

func TestLikenessOverTurns(t *testing.T) {
	undo := files{"shop/cart.go": cartFile}
	capped := files{"shop/cart.go": cartFile + strings.Replace(discountFunc, "> 100", "> 50", 1)}
	scratch := files{"a.txt": "one\n", "b.txt": "two\n", "c.txt": "three\n"}
	for name, tt := range map[string]struct {
		recorded, replayed []files
		want               map[int]string
	}{
		"all done at once, in other words": {
			[]files{addRestock, addDiscount, addDocs}, []files{addRestock.with(addRebate).with(addDocs), nil, nil}, nil,
		},
		"done late":                       {[]files{addDiscount, addRestock}, []files{nil, addDiscount.with(addRestock)}, nil},
		"what the recording undid":        {[]files{addDiscount, undo, addRestock}, []files{nil, nil, addRestock}, nil},
		"its own scratch files, cleared":  {[]files{addRestock, nil}, []files{addRestock.with(scratch), {"a.txt": gone, "b.txt": gone, "c.txt": gone}}, nil},
		"an undoing left undone":          {[]files{addDiscount, undo}, []files{addDiscount, nil}, map[int]string{2: "never edits shop/cart.go"}},
		"a small last turn left undone":   {[]files{addDiscount, capped}, []files{addDiscount, nil}, map[int]string{2: "never edits shop/cart.go"}},
		"no credit from a wordier answer": {[]files{addDiscount, addRestock}, []files{{"shop/cart.go": cartFile + discountFunc + rebateFunc}, nil}, map[int]string{2: "never edits shop/stock.go"}},
		"no credit from a sibling file":   {[]files{addDiscount, addRestock}, []files{{"shop/stock.go": shop["shop/stock.go"] + rebateFunc}, nil}, map[int]string{2: "never edits shop/stock.go"}},
		"done and then wiped":             {[]files{addDiscount, nil}, []files{addDiscount, undo}, map[int]string{1: "edits shop/cart.go, but a later turn undoes that"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantFailures(t, turnsOf(shop, tt.recorded...), turnsOf(shop, tt.replayed...), compare.Options{}, tt.want)
		})
	}
}

func TestAnchoredTurnsAreGradedAlone(t *testing.T) {
	original := turnsOf(shop, addDiscount, addRestock, addDocs)
	anchored := compare.Options{Anchored: true}
	botched := slices.Concat(original[:1], turnsOf(shop, addDiscount, nil)[1:], original[2:])
	wantFailures(t, original, botched, anchored, map[int]string{2: "never edits shop/stock.go"})

	idle := slices.Concat(turnsOf(shop, nil), botched[1:2], turnsOf(shop, addDiscount, addRestock, nil)[2:])
	wantFailures(t, original, idle, anchored, map[int]string{1: "never edits shop/cart.go", 2: "never edits shop/stock.go", 3: "never edits README.md"})
	if final := mustCompare(t, original, idle, anchored).Final; final.Done != 0 || final.Replay != (compare.Lines{}) {
		t.Errorf("an idle replay is credited with %+v", final)
	}
}

func TestLateStartGetsNoCreditOrBlame(t *testing.T) {
	first := files{"mail/send.go": gone}.withKept(addDiscount)
	original, options := turnsOf(shop, first, addRestock), compare.Options{Forbid: []string{"mail"}}
	if result := mustCompare(t, original, original[1:], options); result.Divergence != "" || len(result.Turns) != 1 || len(result.Final.Files) != 1 {
		t.Errorf("got %+v", result)
	}
	wantFailures(t, original, turnsOf(shop, first, nil)[1:], options, map[int]string{2: "never edits shop/stock.go"})
}

func TestUnknownFilesAreGradedAtTheNextKnownOnes(t *testing.T) {
	original, idle := turnsOf(shop, addDiscount, addDocs), turnsOf(shop, nil, nil)
	original[0].After = fixtures.Tree{}
	for _, anchored := range []bool{false, true} {
		wantFailures(t, original, idle, compare.Options{Anchored: anchored}, map[int]string{2: "never edits shop/cart.go"})
	}
	original[1].After.Trust = fixtures.Unknown
	if result := mustCompare(t, original, idle, compare.Options{}); result.Final != nil || result.Turns[1].Graded || result.Turns[1].Fit != compare.FitResume {
		t.Errorf("with no known result, got %+v", result)
	}
}

func TestEstimateExcusesWhatItsCommandsRemoved(t *testing.T) {
	original, replay := turnsOf(shop, addDiscount), turnsOf(shop, files{"mail/send.go": gone}.withKept(addDiscount))
	original[0].After.Trust = fixtures.Estimated
	original[0].Calls = commands("git rm -r mail")
	wantFailures(t, original, replay, compare.Options{}, nil)
}

func TestVouchedTurnsAreOnlyExplained(t *testing.T) {
	result := mustCompare(t, turnsOf(shop, addDiscount, addDocs), turnsOf(shop, nil, nil), compare.Options{Covered: []int{1}})
	if one := result.Turns[0]; one.Graded || one.Unlike == "" || result.Divergence != "turn 1: never edits shop/cart.go" {
		t.Errorf("got %+v and %q", one, result.Divergence)
	}
}

func TestThresholdsApply(t *testing.T) {
	strict := compare.DefaultLikeness()
	strict.MinDone, strict.Advisory = 1, true
	if got := failures(t, turnsOf(shop, addDiscount), turnsOf(shop, addRebate), compare.Options{Likeness: strict}); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}

func wantFailures(t *testing.T, original, replay []fixtures.Turn, o compare.Options, want map[int]string) {
	t.Helper()
	if got := failures(t, original, replay, o); len(got)+len(want) > 0 && !cmp.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
