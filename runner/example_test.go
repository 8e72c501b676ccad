package runner_test

import (
	"context"
	"fmt"
	"os"

	"replaybench/report"
	"replaybench/runner"
	"replaybench/suites"
)

func Example() {
	out, err := os.MkdirTemp("", "run")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(out) }()

	demo, err := suites.Load("../suites/demo.yaml")
	if err != nil {
		panic(err)
	}
	run, err := runner.Run(context.Background(), demo, runner.Options{Out: out, Finish: report.Save})
	if err != nil {
		panic(err)
	}
	fmt.Println(report.Headline(run))
	// Output: self-check: no model tested · 6 of 6 cases passed on recorded
}
