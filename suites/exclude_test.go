package suites_test

import (
	"path/filepath"
	"strings"
	"testing"

	"replaybench/internal/testkit/testenv"
	"replaybench/suites"
)

func threeCases(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"fix-login", "fix-slug", "write-docs[1]"} {
		testenv.Write(t, dir, map[string]string{"fixtures/" + name + "/fixture.yaml": "prompts: [go]\n"})
	}
	return dir
}

func names(omitted []suites.Omitted) string {
	var all []string
	for _, each := range omitted {
		all = append(all, each.Name)
	}
	return strings.Join(all, " ")
}

func TestExcludeMatchesAsOnlyAndFixturesDo(t *testing.T) {
	dir := threeCases(t)
	for entries, want := range map[string]string{
		`[]`: "", `[fix-login]`: "fix-login", `[fix-*]`: "fix-login fix-slug", `[core/fix-slug]`: "fix-slug", `["*-{slug,login}"]`: "fix-login fix-slug",
		`[fix-*, fix-slug]`: "fix-login fix-slug", `["write-docs[1]"]`: "write-docs[1]", `[fix-slug/]`: "fix-slug",
		`[../fixtures/fix-slug/]`: "fix-slug", `[../fixtures/w*]`: "write-docs[1]", `['..\fixtures\fix-l*']`: "fix-login", `[../**/fix-slug]`: "fix-slug",
		`["../fixtures/write-docs[1]"]`: "write-docs[1]", `[` + dir + `/fixtures/fix-slug]`: "fix-slug",
	} {
		s, err := load(t, dir, "fixtures: [../fixtures/*]\nexclude: "+entries)
		if err != nil {
			t.Errorf("%s: %v", entries, err)
		} else if got := names(s.Excluded); got != want || len(s.Cases)+len(s.Excluded) != 3 || len(s.FixtureDirs()) != 3 {
			t.Errorf("%s excludes %q and leaves %d cases, want %q", entries, got, len(s.Cases), want)
		}
	}
}

func TestAnExclusionThatMatchesNothingIsRefused(t *testing.T) {
	dir := threeCases(t)
	for entry, want := range map[string]string{
		"fix-logn":           `core.yaml:4: exclude: "fix-logn" matches no case of this suite; did you mean "fix-login"?`,
		"Fix-Slug":           `did you mean "fix-slug"?`,
		"write":              `did you mean "write-docs[1]"?`,
		"fixtures/fix-login": `did you mean "fix-login"?`,
		"other/fix-login":    `did you mean "fix-login"?`,
		"slow-*":             `remove it, or name one of fix-login, fix-slug, write-docs[1]`,
		`""`:                 `core.yaml:4: exclude: "" matches no case`,
		`"fix-[a"`:           `core.yaml:4: the pattern fix-[a is malformed`,
	} {
		if _, err := load(t, dir, "fixtures: [../fixtures/*]\nexclude:\n- fix-slug\n- "+entry); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", entry, err, want)
		}
	}
}

func TestAnExcludedFixtureNeedNotLoad(t *testing.T) {
	dir := newRepo(t)
	testenv.Write(t, dir, map[string]string{"bad/torn/fixture.yaml": "prompts: ["})
	s, err := load(t, dir, "fixtures: [../fixtures/*, ../bad/lost, ../bad/stale, ../bad/torn, ../half/*, gone]\nexclude:\n- lost # force-pushed away\n- '{stale,torn,one,gone}'")
	if err != nil {
		t.Fatal(err)
	}
	if len(s.Cases) != 1 || names(s.Excluded) != "lost stale torn one gone" || !strings.HasSuffix(s.Excluded[0].Reason, "core.yaml:3: force-pushed away") {
		t.Errorf("%d cases, and excluded: %+v", len(s.Cases), s.Excluded)
	}
}

func TestInspectKeepsBrokenFixturesApart(t *testing.T) {
	dir := newRepo(t)
	testenv.Write(t, dir, map[string]string{"suites/core.yaml": "fixtures: [../bad/*, ../half/*]"})
	for _, paths := range [][]string{{"suites"}, {"bad", "half"}, {"bad/good/fixture.yaml", "bad/lost", "bad", "half/one"}} {
		for i := range paths {
			paths[i] = filepath.Join(dir, paths[i])
		}
		all, err := suites.Inspect(paths...)
		if err != nil {
			t.Fatal(err)
		}
		if s := all[0]; len(all) != 1 || len(s.Cases) != 1 || names(s.Broken) != "lost stale one" || !strings.Contains(s.Broken[1].Reason, "final.diff does not apply") {
			t.Errorf("%s: %d cases, and broken: %+v", paths, len(s.Cases), s.Broken)
		}
	}
}

func TestDiffsAreHeldAgainstTheirOwnCommit(t *testing.T) {
	const edit = "diff --git a/x/y/z b/x/y/z\n--- a/x/y/z\n+++ b/x/y/z\n@@ -1 +1 @@\n-old\n+new\n"
	dir, first := testenv.Repo(t, map[string]string{"x/y/z": "old\n"})
	second := testenv.Commit(t, dir, map[string]string{"x/y/z": "other\n", "b": "b\n"})
	for name, fixture := range map[string][2]string{"edits": {first, edit}, "adds": {first, newFile}, "misfits": {second, edit}, "repeats": {second, newFile}} {
		testenv.Write(t, dir, map[string]string{"f/" + name + "/fixture.yaml": "prompts: [go]\nbase: '" + fixture[0] + "'", "f/" + name + "/final.diff": fixture[1]})
	}
	all, err := suites.Inspect(filepath.Join(dir, "f"))
	if err != nil || len(all[0].Cases) != 2 || names(all[0].Broken) != "misfits repeats" {
		t.Errorf("got %+v, %v", all[0].Broken, err)
	}
}
