package checkrun

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"replaybench/internal/check"
)

const maxLineBytes = 4 << 10

var (
	tapPoint   = regexp.MustCompile(`^( *)(not )?ok (?:(\d+)(?: -)?(?: |$)|- )(.*)$`)
	tapOpening = regexp.MustCompile(`^(TAP version |1\.\.\d|(not )?ok \d| *# Subtest)`)
	tapSkipped = regexp.MustCompile(`(?i)(?:^|\s)#\s*(?:skip|todo).*$`)
	// Node 23 and later print this in place of TAP.
	nodeTest = regexp.MustCompile(`^ *([✔✖﹣]) (.+) \(\d+\.\d+ms\)( # .*)?$`)
	// Node reports a whole file as a test only if it crashed or held no test.
	nodeFile = regexp.MustCompile(`^(/.*|\S+)\.[cm]?[jt]s$`)
)

var statusWords = map[string]check.Status{"✔": check.Pass, "✖": check.Fail, "﹣": check.Skip}

// textReader finds the results of TAP, Node and cargo, and Bun's stray errors, in a check's output.
type textReader struct {
	found *findings
	line  []byte
	cargo cargoReader
	bun   bunReader

	announced  string // the last test that Node announced
	inTAP      bool   // until TAP has begun, an indented "ok" is quoted text
	afterPoint bool
	yamlEnd    string    // what ends the TAP diagnostics being skipped
	subtests   []subtest // waiting for their parents, which TAP prints last
}

type subtest struct {
	indent int
	name   string
	status check.Status
}

func (t *textReader) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		t.line = append(t.line, piece[:min(len(piece), maxLineBytes-len(t.line))]...)
		if piece[len(piece)-1] == '\n' {
			t.endLine()
		}
	}
	return len(p), nil
}

func (t *textReader) finish() {
	t.endLine()
	t.flushSubtests()
	t.cargo.cutShort(t.found)
}

func (t *textReader) endLine() {
	line := strings.TrimRight(ansi.Strip(string(t.line)), " \r\n")
	t.line = t.line[:0]
	if t.cargo.read(line, t.found) || t.bun.read(line, t.found) || t.readTAP(line) {
		return
	}
	if m := nodeTest.FindStringSubmatch(line); m != nil {
		status := statusWords[m[1]]
		if m[3] != "" {
			status = check.Skip
		}
		if !t.readNodeFile(m[2], status) {
			t.found.add(check.Literal(m[2]), status)
		}
	}
}

func (t *textReader) readTAP(line string) bool {
	afterPoint := t.afterPoint
	t.afterPoint = false
	if t.yamlEnd != "" {
		if line == t.yamlEnd {
			t.yamlEnd = ""
		}
		return true
	}
	if indent, ok := strings.CutSuffix(line, "  ---"); ok && afterPoint && strings.TrimSpace(indent) == "" {
		t.yamlEnd = indent + "  ..."
		return true
	}
	if name, ok := strings.CutPrefix(line, "# Subtest: "); ok {
		t.announced = name
	}
	t.inTAP = t.inTAP || tapOpening.MatchString(line)
	m := tapPoint.FindStringSubmatch(line)
	if m == nil || m[1] != "" && !t.inTAP {
		return false
	}
	t.afterPoint = true
	name := strings.TrimSpace(tapSkipped.ReplaceAllString(m[4], ""))
	point := subtest{len(m[1]), cmp.Or(check.Literal(name), "test "+m[3]), check.Pass}
	if tapSkipped.MatchString(m[4]) {
		point.status = check.Skip
	} else if m[2] != "" {
		point.status = check.Fail
	}
	if name == t.announced && t.readNodeFile(name, point.status) {
		t.flushSubtests()
		return true
	}
	for i := len(t.subtests) - 1; i >= 0 && t.subtests[i].indent > point.indent; i-- {
		t.subtests[i].indent, t.subtests[i].name = point.indent, point.name+"/"+t.subtests[i].name
	}
	if t.subtests = append(t.subtests, point); point.indent == 0 || len(t.subtests) >= maxTests {
		t.flushSubtests()
	}
	return true
}

// readNodeFile reports whether name is a file. Its path differs between work
// trees, so it cannot stand as a test.
func (t *textReader) readNodeFile(name string, status check.Status) bool {
	if !nodeFile.MatchString(name) || !strings.Contains(name, "/") && !strings.Contains(name, "test") {
		return false
	}
	t.found.add("", "")
	if status == check.Fail && len(t.subtests) == 0 {
		t.found.breaks("")
	}
	return true
}

func (t *textReader) flushSubtests() {
	for _, test := range t.subtests {
		t.found.add(test.name, test.status)
	}
	t.subtests = t.subtests[:0]
}
