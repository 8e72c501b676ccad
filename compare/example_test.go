package compare_test

import (
	"fmt"
	"log"

	"replaybench/compare"
	"replaybench/fixtures"
	"replaybench/fixtures/session"
)

func ExampleTurns() {
	turn := func(diff string) []fixtures.Turn {
		return []fixtures.Turn{{Turn: session.Turn{Number: 1}, After: fixtures.Tree{Diff: []byte(diff), Trust: fixtures.Verified}}}
	}
	original := turn("--- a/auth/token.go\n+++ b/auth/token.go\n@@ -9 +9 @@\n-const lifetime = time.Second\n+const lifetime = time.Hour\n")

	result, err := compare.Turns(original, turn(""), compare.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Divergence)
	// Output: turn 1: never edits auth/token.go
}
