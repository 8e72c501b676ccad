package checkrun_test

import (
	"strings"
	"testing"

	"replaybench/internal/check"
	"replaybench/internal/workspace/checkrun"
)

func TestAnyLineFailsTheCheck(t *testing.T) {
	box := newBox(t, "auto", files{"sub/a": "text\n"})
	for _, c := range []struct {
		script, output string
		code           int
	}{
		{"false\necho on", "on\n", 1},
		{"false && echo no\necho on", "on\n", 1},
		{"false; echo $?", "1\n", 1},
		{"false; echo $? >&2", "1\n", 1},
		{"(set +e; true)\nfalse\ntrue", "", 1},
		{"! true\ntrue", "", 1},
		{"(exit 3)\nexit 0", "", 3},
		{"if true; then\n false\n true\nfi", "", 1},
		{"for n in 1 2; do test $n = 2; done", "", 1},
		{"set -e\nfalse\necho no", "", 1},
		{"set -e\nf() { false; echo no; }\nf\ntrue", "", 1},
		{"exec >/dev/null\nfalse\ntrue", "", 1},
		{"false || true\nif false; then echo no; fi", "", 0},
		{"cd sub # there\nname=a\ncat \\\n  $name", "text\n", 0},
		{"cat <<E | tr a b &&\na\nE\necho c\n<<'E' cat\n$x; false\nE\n", "b\nc\n$x; false\n", 0},
		{"for n in 1 2 3; do\n test $n = 2 && break\ndone\necho $n", "2\n", 0},
		{"printf 'a\\n' >f\nwhile read -r l; do echo $l; done <f\ncase a in a) echo b;; esac", "a\nb\n", 0},
		{"false\nif [ $? = 1 ]; then echo seen; fi", "seen\n", 0},
		{"set +e\nfalse\nset -eu\nfalse &\necho $LINENO", "5\n", 0},
	} {
		if got := sh(t, box, c.script); got.ExitCode != c.code || got.Passed(nil) != (c.code == 0) || got.Output != c.output {
			t.Errorf("got %+v; want exit %d and %q", got, c.code, c.output)
		}
	}
	if _, err := checkrun.Run(t.Context(), box, checkrun.Spec{Command: "true\nif true; then"}); err == nil || !strings.Contains(err.Error(), "2:") {
		t.Errorf("got %v", err)
	}
}

func TestAnExcusedTestHidesNoOtherCommand(t *testing.T) {
	project := files{"tests": "echo 'ok 1 - good'; echo 'not ok 2 - known'; exit 1", "lint": "cat findings; test ! -s findings"}
	box := newBox(t, "auto", project)
	for _, script := range []string{"sh tests && sh lint", "sh tests; sh lint", "sh lint\nsh tests", "set -e\nsh tests\nsh lint", "(cd . && sh tests) && sh lint"} {
		sh(t, box, ": >findings")
		want := sh(t, box, script)
		sh(t, box, "echo unused x >findings")
		got := sh(t, box, script)
		if !want.Passed([]string{"known"}) || want.Passed(nil) || want.ExitCode != 1 {
			t.Errorf("%+v", want)
		}
		for _, ignore := range [][]string{{"known"}, nil} {
			if _, reason := check.Evaluate(check.Result{}, want, got, ignore); reason != "`sh lint` exits with 1: unused x" {
				t.Errorf("%q, ignoring %v: got %q", script, ignore, reason)
			}
		}
	}
}
