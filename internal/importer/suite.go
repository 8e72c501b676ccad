package importer

import (
	"os"
	"path/filepath"
	"regexp"
	"time"

	"replaybench/internal/disk"
	"replaybench/suites"
)

// The limits where there is no suite. A mined check that takes longer would slow
// every trial down.
const (
	checkTimeout = 10 * time.Minute
	setupTimeout = 20 * time.Minute
)

// suiteMark tells our suites from another tool's files in a folder of that name.
var suiteMark = regexp.MustCompile(`(?m)^fixtures:|replaybench/suite/`)

// suite returns the settings that checks are tried with: those of the first suite
// in suites/ that has a setup, or else of the first of all, or else the defaults.
func (j *job) suite() (*suites.Suite, error) {
	chosen := &suites.Suite{Settings: suites.Settings{Limits: suites.Limits{
		CheckTimeout: suites.Duration(checkTimeout), SetupTimeout: suites.Duration(setupTimeout),
	}}}
	dir := filepath.Join(j.history.Repo.Root(), "suites")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := nearby(filepath.Join(dir, entry.Name()))
		if ext := filepath.Ext(path); ext != ".yaml" && ext != ".yml" {
			continue
		}
		if text, err := disk.ReadText(path, disk.LargestSettings); err != nil || !suiteMark.Match(text) {
			continue
		}
		s, err := suites.LoadSettings(path)
		if err != nil {
			return nil, err
		}
		if chosen.Path == "" || len(chosen.Settings.Setup) == 0 && len(s.Settings.Setup) > 0 {
			chosen = s
		}
	}
	return chosen, nil
}
