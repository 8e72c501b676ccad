package checkrun

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"replaybench/internal/check"
)

// cargoWrapperMain has "cargo test" go on after a test binary fails. Otherwise one
// excused test keeps the later binaries from being tested.
func cargoWrapperMain(args []string) (int, error) {
	program, err := unwrap("cargo")
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "+") && !strings.HasPrefix(arg, "-") })
	if at >= 0 && args[at] == "test" && !slices.Contains(args, "--no-fail-fast") {
		args = slices.Insert(args, at+1, "--no-fail-fast")
	}
	return become(program, args)
}

var (
	cargoBinary  = regexp.MustCompile(`^ +(?:Running .*/([\w-]+)-[0-9a-f]+\)?|Doc-tests (\S+))$`)
	cargoStart   = regexp.MustCompile(`^running \d+ tests?$`)
	cargoTest    = regexp.MustCompile(`test ([\pL\d_:#]+|\S+ - .*?\(line \d+\))(?: - should panic| - compile(?: fail)?)? \.\.\.(?: |$)`)
	cargoWord    = regexp.MustCompile(`^(ok|FAILED|ignored)|(ok|FAILED|ignored)$`)
	cargoSummary = regexp.MustCompile(`test result: \w+\. (\d+) passed; (\d+) failed;`)
	docTestLine  = regexp.MustCompile(` \(line \d+\)$`)
	cargoWords   = map[string]check.Status{"ok": check.Pass, "FAILED": check.Fail, "ignored": check.Skip}
)

// cargoReader reads the output of Rust's test binaries, which have no stable report.
// What the code under test prints can land inside a result's line, so the list of
// failures and the counts at a binary's end have the last word.
type cargoReader struct {
	binary  string
	running bool
	tests   []cargoResult
	listed  map[string]bool // under the last "failures:"; nil before the first
}

type cargoResult struct {
	name   string
	status check.Status // empty if no word for it was seen
}

// read reports whether line is from a test binary.
func (c *cargoReader) read(line string, found *findings) bool {
	if m := cargoBinary.FindStringSubmatch(line); m != nil {
		c.cutShort(found)
		c.binary = m[1] + m[2]
		return true
	}
	if !c.running {
		c.running = cargoStart.MatchString(line)
		if !c.running && strings.HasPrefix(line, "test ") && c.readResults(line) { // a filter has cut the start
			c.flush(found)
			return true
		}
		return c.running
	}
	if m := cargoSummary.FindStringSubmatch(line); m != nil {
		passed, _ := strconv.Atoi(m[1])
		failed, _ := strconv.Atoi(m[2])
		c.settle(passed, failed)
		c.flush(found)
		return true
	}
	switch {
	case line == "failures:":
		c.listed = map[string]bool{}
	case c.listed == nil:
		return c.readResults(line)
	case strings.HasPrefix(line, "    ") && len(c.listed) < maxTests:
		c.listed[line[4:]] = true
	}
	return true
}

// readResults reads a line that may begin a result, end one, or both.
func (c *cargoReader) readResults(line string) (read bool) {
	if m := cargoTest.FindStringSubmatchIndex(line); m != nil && len(c.tests) < maxTests {
		c.tests = append(c.tests, cargoResult{name: line[m[2]:m[3]]})
		line, read = line[m[1]:], true
	}
	if m, last := cargoWord.FindStringSubmatch(line), len(c.tests)-1; m != nil && last >= 0 && c.tests[last].status == "" {
		c.tests[last].status = cargoWords[m[1]+m[2]]
	}
	return read
}

// settle corrects the results by a binary's closing words, where those add up.
func (c *cargoReader) settle(passed, failed int) {
	var listed, skipped int
	for _, test := range c.tests {
		if c.listed[test.name] {
			listed++
		} else if test.status == check.Skip {
			skipped++
		}
	}
	if listed != failed {
		return
	}
	others := len(c.tests) - listed
	for i, test := range c.tests {
		switch {
		case c.listed[test.name]:
			c.tests[i].status = check.Fail
		case others == passed, others-skipped == passed && test.status != check.Skip:
			c.tests[i].status = check.Pass
		}
	}
}

// cutShort ends a binary that gave no counts. If a test had begun, it crashed.
func (c *cargoReader) cutShort(found *findings) {
	if last := len(c.tests) - 1; last >= 0 && c.tests[last].status == "" {
		c.tests[last].status = check.Fail
	}
	if c.running && (len(c.tests) > 0 || c.binary != "") {
		found.breaks("the tests of " + cmp.Or(c.binary, "cargo") + " ended early")
	}
	c.flush(found)
}

func (c *cargoReader) flush(found *findings) {
	for _, test := range c.tests {
		if test.status != "" {
			found.add(check.Key(cmp.Or(c.binary, "cargo"), check.Literal(docTestLine.ReplaceAllString(test.name, ""))), test.status)
		}
	}
	*c = cargoReader{binary: c.binary}
}
