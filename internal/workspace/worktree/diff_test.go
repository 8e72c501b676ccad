package worktree_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"replaybench/internal/git/patch"
	"replaybench/internal/testkit/testenv"
	"replaybench/internal/workspace/worktree"
)

func TestDiffPassesGitApply(t *testing.T) {
	tree, repo := treeOf(t, files{
		"crlf": "a\r\nb\r\n", "binary": "\x00\x01", "moved": "same\n", "script": "true\n", "to-link": "x", "to-folder": "y", "folder/f": "z",
	}, worktree.Setup{})
	sh(t, tree.Dir(), `printf 'a\r\nc' >crlf; printf '\0\2' >binary; mv moved 'new "name"'; chmod +x script; ln -sf crlf to-link
		rm -r to-folder folder; mkdir to-folder; touch to-folder/empty; echo file >folder`)
	testenv.Write(t, tree.Dir(), files{"tab\tnew\nline é": "caf\xe9\n"})
	apply := command(repo, "git apply")
	apply.Stdin = strings.NewReader(string(diffOf(t, tree)))
	if out, err := apply.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	want, got := describe(t, tree.Dir(), ".git"), describe(t, repo, ".git")
	if got["."] = want["."]; !cmp.Equal(want, got) {
		t.Error(cmp.Diff(want, got))
	}
}

func TestWhatDiffCounts(t *testing.T) {
	content := files{".gitignore": "build/\n*.log\n", "a": "1\n", "lock": "1\n", "gone": "1\n", "kept.log": "1\n", "build/tracked": "1\n"}
	for name, c := range map[string]struct{ setup, trial, want string }{
		"ignored at the start": {"", "rm .gitignore; touch build/out x.log", ".gitignore"},
		"ignored now":          {"", "mkdir v; echo '*' >v/.gitignore; touch v/x y; echo y >>.gitignore", ".gitignore"},
		"tracked":              {"", "echo a >>.gitignore; echo 2 | tee a kept.log build/tracked", ".gitignore a build/tracked kept.log"},
		"the trial's .git":     {"", "echo b >.git/info/exclude; git update-index --assume-unchanged a; echo 2 | tee a b", "a b"},
		"committed":            {"", "echo 2 >a; git commit -qam x", "a"},
		"time restored":        {"", "cp -p a x.log; echo 2 >a; touch -r x.log a", "a"},
		"only touched":         {"", "echo 1 >a; chmod 600 lock", ""},
		"nested repository":    {"", "git init -q sub; touch sub/f", "sub/f"},
		"fifos":                {"", "rm a; mkfifo a pipe; mkdir d; mkfifo d/.gitignore; touch d/f", "a d/f"},
		"unreadable":           {"", "mkdir d; echo 2 | tee a d/f; chmod 0 a d/f d", "a d/f"},
		"symlinked folder":     {"", "rm -r build; ln -s / build", "build build/tracked"},
		"huge but ignored":     {"", "dd if=/dev/null of=x.log bs=1 seek=100000000000", ""},
		"as setup left them":   {"echo 2 | tee lock made; rm gone", "echo 2 | tee lock made", ""},
		"changed after setup":  {"echo 2 | tee lock made", "echo 3 | tee lock made", "lock made"},
	} {
		t.Run(name, func(t *testing.T) {
			tree, _ := treeOf(t, content, scripted(c.setup, new(int)))
			sh(t, tree.Dir(), c.trial)
			wantChanged(t, tree, c.want)
		})
	}
}

func TestHugeFileGivesATypedError(t *testing.T) {
	tree, _ := treeOf(t, files{"a": "1", "b": "2"}, worktree.Setup{})
	check(t, os.Truncate(filepath.Join(tree.Dir(), "b"), 100<<30))
	_, err := tree.Diff(keepNone, keepNone)
	if large, ok := errors.AsType[*worktree.TooLargeError](err); !ok || large.Largest != "b" {
		t.Errorf("got %v, want a TooLargeError that names b", err)
	}
}

func TestIgnoreRulesAgreeWithGit(t *testing.T) {
	tree := acquire(t, newPool(t, 1), worktree.Start{}, worktree.Setup{})
	for _, dir := range []string{"", "a/", "a/b/", "a/b/a/", "b/", "b/a/"} {
		for _, name := range []string{"c", "ab", "a.c", "é", "1 ", "#", "!", "[", "{a,b}", "A"} {
			testenv.Write(t, tree.Dir(), files{dir + name: ""})
		}
	}
	glob := rapid.SampledFrom([]string{
		"a", "b", "c", "*", "**", "?", "??", "*.c", "a*", "*b", "[ab]", "[!a]", "[^/]", "[^a-b]*", "[]-c]", "[[:upper:][:digit:]]*", "[", `\[`, `\#`, `\!`,
		"#", `1\ `, "c  ", "{a,b}", "é", `a\`, "c\r", "",
	})
	line := rapid.Custom(func(t *rapid.T) string {
		return rapid.SampledFrom([]string{"", "", "!", "/", "!/"}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(glob, 1, 3).Draw(t, "globs"), "/") + rapid.SampledFrom([]string{"", "", "/"}).Draw(t, "end")
	})
	rapid.Check(t, func(rt *rapid.T) {
		for _, name := range []string{".gitignore", "a/.gitignore"} {
			testenv.Write(t, tree.Dir(), files{name: strings.Join(rapid.SliceOfN(line, 0, 5).Draw(rt, name), "\n")})
		}
		want := strings.FieldsFunc(sh(rt, tree.Dir(), "git ls-files -zo --exclude-standard"), func(r rune) bool { return r == 0 })
		got, err := patch.Paths(diffOf(rt, tree))
		check(rt, err)
		if slices.Sort(want); !slices.Equal(want, got) {
			rt.Fatalf("-git +ours:\n%s", cmp.Diff(want, got))
		}
	})
}
