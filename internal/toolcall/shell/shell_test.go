package shell

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"replaybench/internal/testkit/testenv"
)

func TestKnownWritesAgreeWithBash(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs GNU sed")
	}
	const before = "Add, Div (a+b)\nfoo.bar foo/bar $5\n\nlast Add Add"
	for _, script := range []string{
		`sed -i 's/Add/Sum/' f`, `sed -i 's/Add/[&]/g' f`, `sed -i -e 's|foo/bar|x|' -e 's/^/> /' f`, `sed -i 's/foo\.bar/$1\&/' f`,
		`sed -i 's/(a+b)/c/' f`, `sed -i -E 's/(Add), (Div)/\2, \1/' f`, `sed -i "s/\(foo\)\/bar/\1/" f`, `sed -i 's/$/;/' f`,
		`sed -i '4s/Add/Sum/' f`, `sed -i '2,4s/a/A/g' f`,
		`echo 'a  b' c >> f`, `echo > f`, `printf '%s\n' one > f`, "cat > f <<'END'\n$x \\n `y`\nEND", "cat <<END >> f\nplain\nEND",
		"tee f <<'END'\nnew\nEND", "tee -a f <<END\nmore\nEND",
		`cd . && timeout 5 bash -c "echo \"hi\" >> f"`,
	} {
		dir := t.TempDir()
		testenv.Write(t, dir, map[string]string{"f": before})
		cmd := exec.Command(testenv.Program(t, "bash"), "-c", script)
		cmd.Dir, cmd.Env = dir, testenv.Environ(t)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", script, err, out)
		}
		writes := Parse(script, "/r")[0].Writes()
		if len(writes) != 1 || writes[0].Change == nil {
			t.Errorf("%s: the outcome is not known", script)
		} else if got, want := writes[0].Change(before), testenv.Read(t, dir, "f"); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestWritesOfUnknownOutcome(t *testing.T) {
	for script, want := range map[string]string{
		`sed -i '2d' a b`:                                 "a b",
		`sed -i '' 's/\bx/y/' a`:                          "a",
		`sed -i "s/x/$Y/" a`:                              "a",
		`perl -pi -e 's/x/y/' src/*.go`:                   "src/*.go",
		`grep -l x . | xargs sed -i '/x/d'`:               "**",
		`sed -i '2s/x/y/' a b`:                            "a b",
		`find . -exec rm {} +`:                            "**",
		`bun run lint:fix`:                                "**?",
		`date > a 2> b`:                                   "a",
		"cat > a <<END\n$HOME\nEND":                       "a",
		`python3 -c "open('a.txt','w').write('')"`:        "a.txt **?",
		`gofmt -s -w . && go generate ./...`:              "**? **?",
		`sed -n 1,5p a; gofmt -l .; git status`:           "",
		`python manage.py makemigrations`:                 "**?",
		`npx vitest run -u; npx shadcn@latest add button`: "**? **?",
		`git checkout v1 -- a; git restore --staged b`:    "a?",
		`echo "unclosed > a`:                              "",
	} {
		var got []string
		for _, c := range Parse(script, "/r") {
			for _, w := range c.Writes() {
				if w.Change != nil {
					t.Errorf("%s: claims to know the outcome", script)
				}
				got = append(got, w.Path.Text+map[bool]string{true: "?"}[w.Perhaps])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestFoldersAndCertainty(t *testing.T) {
	commands := Parse(`(cd sub && a) ; b || c; for x in 1 2; do d; done; cd "$X"; e`, "/r")
	want := []Command{{Dir: "/r/sub", Certain: true}, {Dir: "/r", Certain: true}, {Dir: "/r"}, {Dir: "/r"}, {Certain: true}}
	if len(commands) != len(want) {
		t.Fatalf("got %v", commands)
	}
	for i, c := range commands {
		if c.Dir != want[i].Dir || c.Certain != want[i].Certain {
			t.Errorf("%s: in %q, certain %v", c.Program(), c.Dir, c.Certain)
		}
	}
}

func TestRoles(t *testing.T) {
	for script, want := range map[string]Role{
		"git -c a=b commit -m x": Commits, "git push": Publishes, "gh pr create": Publishes, "gh pr view 3 --comments": Consults,
		"git checkout main": Switches, "git checkout -b new origin/main": Switches, "git checkout -b new": Plain, "git checkout -- a": Plain,
		"git pull": Merges, "git reset --hard": Merges, "git reset a": Plain, "git stash": Stashes, "git stash pop": Unstashes,
	} {
		if got := Parse(script, "/r")[0].Role(); got != want {
			t.Errorf("%s: got %d, want %d", script, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"sed -i -e 's/a/\\1/' f", "xargs", "find . -exec", "git", "gh", "cat <<E >f\nE", "> f", "mv a", "printf %d x > f"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, c := range Parse(script, "/r") {
			c.Role()
			for _, w := range c.Writes() {
				if w.Change != nil && (w.Removes || w.MovesTo != "" || w.Change(script) != w.Change(strings.Clone(script))) {
					t.Errorf("%q gives a write of two minds", script)
				}
			}
		}
	})
}
