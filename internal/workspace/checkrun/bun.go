package checkrun

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"replaybench/internal/check"
)

// bunArgsVariable holds the arguments of the Bun that the wrapper last started.
const bunArgsVariable = "REPLAYBENCH_BUN_ARGS"

// bunWrapperMain has "bun test" write a JUnit report as well, and passes its results on.
func bunWrapperMain(args []string) (int, error) {
	path := os.Getenv("PATH")
	program, err := unwrap("bun")
	if err != nil {
		return 0, err
	}
	at := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if at < 0 || args[at] != "test" || os.Getenv(pipeVariable) == "" || hasFlag(args, "h", "help") {
		// A script that Bun runs may call "bun test", so the wrapper stays on PATH, unless
		// a version manager's shim has just come back to it.
		if joined := "bun " + strings.Join(args, " "); os.Getenv(bunArgsVariable) != joined {
			if err := errors.Join(os.Setenv("PATH", path), os.Setenv(bunArgsVariable, joined)); err != nil {
				return 0, err
			}
		}
		return become(program, args)
	}
	pipe, err := takePipe()
	if err != nil {
		return 0, err
	}
	report := flagValue(args, "--reporter-outfile")
	if report == "" {
		dir, err := os.MkdirTemp(filepath.Dir(os.Args[0]), "")
		if err != nil {
			return 0, err
		}
		report = filepath.Join(dir, "junit.xml")
		args = slices.Insert(withDotsSwitch(args), at+1, "--reporter=junit", "--reporter-outfile="+report)
	} else {
		_ = os.Remove(report) // If Bun crashes, an old one would pass for its own.
	}
	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	code, err := exitCode(cmd.Run())
	results := json.NewEncoder(pipe)
	for _, found := range readBunReport(report, code) {
		err = errors.Join(err, results.Encode(found))
	}
	return code, err
}

func flagValue(args []string, flag string) string {
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, flag+"="); ok {
			return value
		} else if arg == flag && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

// withDotsSwitch asks for dots in the way that leaves --reporter free.
func withDotsSwitch(args []string) []string {
	if i := slices.Index(args, "--reporter=dots"); i >= 0 {
		return slices.Replace(args, i, i+1, "--dots")
	}
	if i := slices.Index(args, "--reporter"); i >= 0 && flagValue(args, "--reporter") == "dots" {
		return slices.Replace(args, i, i+2, "--dots")
	}
	return args
}

// A bunSuite is a file, or within one a describe block.
type bunSuite struct {
	Name   string      `xml:"name,attr"`
	Suites []bunSuite  `xml:"testsuite"`
	Cases  []junitCase `xml:"testcase"`
}

func readBunReport(name string, code int) (found []finding) {
	var files bunSuite
	if report, err := os.Open(name); err == nil {
		defer report.Close()
		if err := newXMLDecoder(report).Decode(&files); err != nil {
			return []finding{{Broken: "Bun's report cannot be read: " + err.Error()}}
		}
	} else if code != 0 {
		return []finding{{Broken: "bun test ended with no results"}}
	}
	for _, file := range files.Suites {
		path, _ := filepath.Abs(file.Name)
		found = append(found, file.findings(path, nil)...)
	}
	return found
}

func (s bunSuite) findings(file string, blocks []string) (found []finding) {
	repeats := map[string]int{}
	for _, c := range s.Cases {
		repeats[c.Name]++
		if problem := cmp.Or(c.Failure, c.Error); c.Name == "(unhandled error)" && c.status() == check.Fail {
			found = append(found, finding{Broken: cmp.Or(check.ErrorLine(problem.Text), problem.Message, file+" does not load")})
		} else {
			found = append(found, finding{Group: file, Titles: slices.Concat(blocks, []string{c.Name}), Repeat: repeats[c.Name], Status: c.status()})
		}
	}
	for _, block := range s.Suites {
		found = append(found, block.findings(file, slices.Concat(blocks, []string{block.Name}))...)
	}
	return found
}

// bunReader finds errors outside any test, such as a file that does not load. Bun
// prints each between two rules, and before 1.5 leaves it out of the report.
type bunReader struct {
	rulesLeft int
	text      string
}

// read reports whether line is part of such an error.
func (b *bunReader) read(line string, found *findings) bool {
	isRule := strings.HasPrefix(line, "-----")
	switch {
	case line == "# Unhandled error between tests":
		*b = bunReader{rulesLeft: 2}
	case b.rulesLeft == 0, b.rulesLeft == 2 && !isRule:
		b.rulesLeft = 0
		return false
	case isRule:
		if b.rulesLeft--; b.rulesLeft == 0 {
			found.breaks(b.text)
		}
	case len(b.text) < maxLineBytes:
		b.text += line + "\n"
	}
	return true
}
