package text

import "testing"

func TestHashIsTheStartOfSHA256(t *testing.T) {
	if got := Hash("abc"); got != "ba7816bf8f01cfea" {
		t.Errorf("got %s", got)
	}
}
