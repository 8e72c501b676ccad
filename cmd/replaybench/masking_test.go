package main

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"

	"replaybench/fixtures"
	"replaybench/internal/testkit/scripted"
	"replaybench/internal/testkit/testenv"
	"replaybench/runner/record"
)

// everything returns all the text in a run folder, the journal's files unpacked.
func (p *project) everything(dir string) string {
	p.t.Helper()
	var all strings.Builder
	if err := filepath.WalkDir(filepath.Join(p.dir, dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all.WriteString(testenv.Read(p.t, path))
		}
		return err
	}); err != nil {
		p.t.Fatal(err)
	}
	for line := range strings.Lines(p.read(dir, "journal.jsonl")) {
		var entry struct{ Files map[string][]byte }
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			p.t.Fatal(err)
		}
		for _, name := range slices.Sorted(maps.Keys(entry.Files)) {
			data, _ := snappy.Decode(nil, entry.Files[name])
			all.Write(data)
		}
	}
	return all.String()
}

func TestTheRunFolderIsMaskedAndItsGradesAreNot(t *testing.T) {
	t.Parallel()
	key := testenv.FakeKey
	read, printed, near, setting, pasted, rotated := key("ghp_", 36), key("sk_live_", 24), key("npm_", 36), key("7", 15), key("8", 15), key("ghp_b", 35)
	p := newProject(t, map[string]string{"deploy.env": "TOKEN=" + read + "\n", "pay.cfg": "key=" + printed + "\n", "app.cfg": "auth=" + near + "\nmode=old\n"})
	settings := func(password string) string { return "env: {STAGE: integration-eu-1, DB_PASSWORD: " + password + "}\n" }
	p.suite(settings(setting))
	p.record("keys", []fixtures.Check{{Run: "cat pay.cfg; grep -q " + near + " app.cfg && grep -q new app.cfg"}},
		recordedTurn{prompt: "The password is " + pasted, writes: map[string]string{"app.cfg": "auth=" + near + "\nmode=new\n"}})
	server := p.serve(func(r scripted.Request) scripted.Reply {
		return scripted.Steps(r, bash("cat deploy.env; echo $DB_PASSWORD | tee copy; sed -i s/old/new/ app.cfg; echo TOKEN="+rotated+" >deploy.env"))
	})
	args := []string{"run", "--model", "openai/m", "--out", "out"}
	out := p.exits(0, args...)
	lacks(t, p.everything("out")+out.stdout+out.stderr, read, printed, near, setting, pasted, rotated)
	contains(t, server.Requests()[1].Body.Raw, pasted, read, setting)

	p.env = append(p.env, "CACHE_KEY=integration-eu-1")
	p.exits(0, append(args, "--resume")...)
	equal(t, "the requests", len(server.Requests()), 2)
	p.exits(0, "report", "out", "--likeness", "min_done=0.5", "--out", "again")
	// The one change to this file is from one key to another.
	p.suite(settings(setting) + "forbid: [deploy.env]")
	p.exits(1, "report", "out", "--suite", "suites/core.yaml", "--out", "again")
	equal(t, "the verdict", p.open("again").Verdict, record.Failed)
	p.suite(settings(pasted))
	contains(t, p.exits(2, append(args, "--resume")...).stderr, "env.DB_PASSWORD")
}

func TestSessionsAreShownMaskedUnlessRaw(t *testing.T) {
	t.Parallel()
	token, password := testenv.FakeKey("ghp_", 36), testenv.FakeKey("9", 13)
	p := newProject(t, nil)
	// Only the output of the first call shows that the second's argument is a password.
	p.write(map[string]string{"log.jsonl": `{"schema":"replaybench/session/v1","id":"s"}
{"kind":"user_input_received","turn":"1","text":"Use ` + token + `"}
{"kind":"tool_call_started","turn":"1","id":"a","tool":"Bash","action":"run","command":"make vars"}
{"kind":"tool_call_completed","turn":"1","id":"a","outcome":"success","text":"DB_PASS=` + password + `"}
{"kind":"tool_call_started","turn":"1","id":"b","tool":"Bash","action":"run","command":"./up ` + password + `","args":{"command":"./up ` + password + `"}}
`})
	for _, command := range []string{"tree log.jsonl", "tree log.jsonl --json", "diff log.jsonl log.jsonl", "diff log.jsonl log.jsonl --json", "fork log.jsonl --list"} {
		masked := p.exits(0, strings.Fields(command)...).stdout
		lacks(t, masked, token[:20], password)
		contains(t, masked, "[redacted]")
		if raw := p.exits(0, strings.Fields(command+" --raw")...).stdout; !strings.Contains(raw, token) && !strings.Contains(raw, password) {
			t.Errorf("%s --raw shows no secret:\n%s", command, raw)
		}
	}
}
