package checkrun

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"

	"replaybench/internal/check"
)

// maxTests bounds the memory that a runaway check can take.
const maxTests = 200_000

// A finding is one line in the results pipe, from a wrapper or a hook. It is kept
// short, since a pipe mixes long lines that are written at the same time.
type finding struct {
	// Key names a test, or else the four fields after it do.
	Key    string   `json:",omitzero"`
	Group  string   `json:",omitzero"`
	Titles []string `json:",omitzero"`
	// Repeat counts the tests in the group with these titles, from 1.
	Repeat int `json:",omitzero"`
	// Case names a subtest.
	Case   string       `json:",omitzero"`
	Status check.Status `json:",omitzero"`
	Broken string       `json:",omitzero"`
	// Runs is 1 when a runner begins and -1 when it ends.
	Runs int `json:",omitzero"`
	// Temp is the box's temporary folder.
	Temp string `json:",omitzero"`
}

func (f finding) key() string {
	if len(f.Titles) == 0 {
		return f.Key
	}
	name := check.Nested(f.Titles)
	if f.Repeat > 1 {
		name += fmt.Sprintf(" #%d", f.Repeat)
	}
	if f.Case != "" {
		name += "/" + check.Literal(f.Case)
	}
	return check.Key(f.Group, name)
}

// findings gathers what the readers of a check's results see.
type findings struct {
	mutex    sync.Mutex
	tests    map[string]check.Status
	failures int // how often a test has failed, in any run
	running  int // runners that have begun and not ended
	temp     string
	broken   bool
	cause    string // output that explains the first breakage, if a reader has any
}

var severity = map[check.Status]int{check.Skip: 1, check.Pass: 2, check.Fail: 3}

// add notes a test's end. Of several runs of one test, a failure counts. With
// no key it notes only that results are readable per test.
func (f *findings) add(key string, status check.Status) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.tests == nil {
		f.tests = map[string]check.Status{}
	}
	if status == check.Fail {
		f.failures++
	}
	if key != "" && severity[status] > severity[f.tests[key]] && len(f.tests) < maxTests {
		f.tests[strings.ToValidUTF8(key, "\uFFFD")] = status
	}
}

// breaks notes a failure that belongs to no test.
func (f *findings) breaks(cause string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !f.broken {
		f.broken, f.cause = true, ansi.Strip(cause)
	}
}

func (f *findings) failureCount() int {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.failures
}

// readPipe reads the results pipe.
func (f *findings) readPipe(pipe io.Reader) {
	lines := bufio.NewScanner(pipe)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		var found finding
		if json.Unmarshal(lines.Bytes(), &found) != nil {
			continue
		}
		if found.Temp != "" {
			f.temp = found.Temp
			continue
		}
		f.running += found.Runs
		f.add(found.key(), found.Status)
		if found.Broken != "" {
			f.breaks(found.Broken)
		}
	}
}

// fill puts the findings into a result, once all readers have ended. The paths of
// the work tree and the box differ from run to run, so no name keeps them.
func (f *findings) fill(result *check.Result, work, home string) {
	relative := withoutFolders(map[string]string{work: ".", home: "~", f.temp: "/tmp"})
	if f.tests != nil {
		result.Tests = make(map[string]check.Status, len(f.tests))
	}
	for key, status := range f.tests {
		if key = relative.Replace(key); severity[status] > severity[result.Tests[key]] {
			result.Tests[key] = status
		}
	}
	for i, step := range result.FailedSteps {
		result.FailedSteps[i].Error = relative.Replace(step.Error)
	}
	if f.running > 0 && !result.TimedOut {
		f.breaks("the test runner ended before its tests did")
	}
	if f.broken {
		result.Broken = cmp.Or(check.ErrorLine(relative.Replace(cmp.Or(f.cause, result.Output))), "the tests could not run")
	}
}

// withoutFolders replaces each folder with its short name, also where it is escaped
// or its links are resolved. A path in "." loses the dot too.
func withoutFolders(short map[string]string) *strings.Replacer {
	all := map[string]string{}
	for folder, name := range short {
		resolved, err := filepath.EvalSymlinks(folder)
		if err != nil {
			resolved = folder
		}
		for _, path := range []string{folder, resolved} {
			all[path], all[check.Literal(path)] = name, check.Literal(name)
			if name == "." {
				all[path+"/"], all[check.Literal(path+"/")] = "", ""
			}
		}
	}
	var pairs []string
	// The longest comes first, since one folder may lie in another.
	for _, path := range slices.SortedFunc(maps.Keys(all), func(a, b string) int { return len(b) - len(a) }) {
		if len(path) > 1 {
			pairs = append(pairs, path, all[path])
		}
	}
	return strings.NewReplacer(pairs...)
}
