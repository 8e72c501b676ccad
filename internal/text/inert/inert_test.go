package inert

import "testing"

func TestHostileTextStaysText(t *testing.T) {
	for got, want := range map[string]string{
		Plain("a\x1b[31mb\x00c\r\n\u202ed\xff"):   "ab\uFFFDc\n\uFFFDd\uFFFD",
		Log("ok\n  ::error::x\nsee ##[group]y"):   "ok\n  : :error::x\nsee ## [group]y",
		Log("::\x1b[0m:stop"):                     ": ::stop",
		Line("one\n::add-mask::two"):              "one ::add-mask::two",
		Code("@team <img src=x> [a](b)"):          "`@team <img src=x> [a](b)`",
		Code("`` @team\n\n# big"):                 "``` `` @team # big ```",
		Cell(`go test \| tail`) + Code(" \n\t  "): "`go test \\∣ tail`",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
