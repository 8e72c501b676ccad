package checkrun

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"gotest.tools/gotestsum/testjson"

	"replaybench/internal/check"
	"replaybench/internal/text/clip"
)

// goEvents reports each test's end, and prints what go test would have.
type goEvents struct {
	findings     *json.Encoder
	raw, verbose bool
	held         map[string]*clip.Buffer // output of running tests, packages and builds
	failing      map[string]bool         // packages with a failed test
}

const buildOutput = "build"

func (g *goEvents) Err(line string) error {
	fmt.Println(line)
	return nil
}

func (g *goEvents) Event(event testjson.TestEvent, _ *testjson.Execution) error {
	key := check.Key(event.Package, event.Test)
	if event.Action == testjson.ActionBuild {
		key = buildOutput
	}
	if g.held[key] == nil {
		g.held[key] = clip.NewBuffer(longestOutput)
	}
	output := g.held[key]
	if !strings.HasPrefix(event.Output, "=== ") {
		_, _ = io.WriteString(output, event.Output)
	}
	switch {
	case g.raw && len(event.Bytes()) > 0:
		fmt.Printf("%s\n", event.Bytes())
	case g.raw:
	case g.verbose || event.Test == "" && event.Output != "PASS\n" && event.Output != "":
		fmt.Print(event.Output)
	case event.Test != "" && event.Action == testjson.ActionFail:
		fmt.Print(output)
	}
	if !event.Action.IsTerminal() {
		return nil
	}
	delete(g.held, key)
	failed := event.Action == testjson.ActionFail
	switch {
	case event.Test != "":
		g.failing[event.Package] = g.failing[event.Package] || failed
		return g.findings.Encode(goFinding{Key: key, Status: check.Status(event.Action)})
	case failed && !g.failing[event.Package]:
		if build := g.held[buildOutput]; build != nil {
			output = build
		}
		return g.findings.Encode(goFinding{Broken: cmp.Or(check.ErrorLine(output.String()), event.Package+" fails")})
	case event.Action == testjson.ActionPass:
		return g.findings.Encode(goFinding{})
	}
	return nil
}
