package checkrun

import (
	"strings"
	"sync"

	"replaybench/internal/check"
)

// maxTests bounds the memory that a runaway check can take.
const maxTests = 200_000

// findings gathers what the readers of a check's results see.
type findings struct {
	mutex  sync.Mutex
	tests  map[string]check.Status
	broken bool
	cause  string // output that explains the first breakage, if a reader has any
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
	if key != "" && severity[status] > severity[f.tests[key]] && len(f.tests) < maxTests {
		f.tests[strings.ToValidUTF8(key, "\uFFFD")] = status
	}
}

// breaks notes a failure that belongs to no test.
func (f *findings) breaks(cause string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !f.broken {
		f.broken, f.cause = true, cause
	}
}
