package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"replaybench/fixtures"
	"replaybench/fixtures/session"
	"replaybench/internal/disk"
	"replaybench/internal/disk/layout"
	"replaybench/runner/internal/grade"
	"replaybench/runner/record"
)

// A Fact is one line of the judge's log. It has at most one of the fields below its
// key, and takes the place of an earlier line with that key.
type Fact struct {
	// Key names what the fact is about by its content, so a fact holds in any run.
	Key       string           `json:"key"`
	Review    *fixtures.Review `json:"review,omitempty"`
	Proof     *fixtures.Proof  `json:"proof,omitempty"`
	Rubric    *record.Rubric   `json:"rubric,omitempty"`
	Judgement *grade.Judgement `json:"judgement,omitempty"`
	Bill      *Bill            `json:"bill,omitempty"`
}

// A Bill is what one question to a judge used.
type Bill struct {
	Judge   string        `json:"judge"`
	Usage   session.Usage `json:"usage"`
	CostUSD *float64      `json:"cost_usd"`
}

// Facts is the judge's log in a run folder. It is apart from the trials, so that a replay
// is safe before it is judged, and can be judged again. It is safe for concurrent use.
type Facts struct {
	path string

	mu    sync.Mutex
	byKey map[string]Fact
	// size is the length of the log's whole lines.
	size int64
}

// ReadFacts reads the judge's log in a run folder, which may have none.
func ReadFacts(dir string) (*Facts, error) {
	f := &Facts{path: filepath.Join(dir, layout.JudgeLog), byKey: map[string]Fact{}}
	data, err := disk.Read(f.path, disk.LargestRecord)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	number := 0
	for line := range bytes.Lines(data) {
		number++
		var fact Fact
		err := json.Unmarshal(line, &fact)
		// A crash can tear the last line.
		if last := int(f.size)+len(line) == len(data); last && (err != nil || line[len(line)-1] != '\n') {
			break
		} else if err != nil {
			return nil, fmt.Errorf("%s:%d: the line is damaged (%w); delete it, and --resume asks the judge again", f.path, number, err)
		}
		f.byKey[fact.Key], f.size = fact, f.size+int64(len(line))
	}
	return f, nil
}

// Get returns the fact with a key, or one that is empty.
func (f *Facts) Get(key string) Fact {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.byKey[key]
}

// All returns the facts in the order of their keys.
func (f *Facts) All() (all []Fact) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(f.byKey)) {
		all = append(all, f.byKey[key])
	}
	return all
}

// Add makes facts durable. The caller must hold the folder's lock.
func (f *Facts) Add(facts ...Fact) error {
	var lines bytes.Buffer
	for _, fact := range facts {
		if err := json.NewEncoder(&lines).Encode(fact); err != nil {
			return err
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	if err = file.Truncate(f.size); err == nil {
		_, err = file.WriteAt(lines.Bytes(), f.size)
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	f.size += int64(lines.Len())
	for _, fact := range facts {
		f.byKey[fact.Key] = fact
	}
	return nil
}
