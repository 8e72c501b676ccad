package tools

import (
	"path/filepath"
	"strings"
	"testing"

	"replaybench/internal/testkit/testenv"
)

func TestFileTools(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"a.txt": "one\ntwo\ntwo\n", "dos.txt": "one\r\ntwo\r\n", "empty": "", "blob": "two\x00", "long": strings.Repeat("x", longestRead+1),
		".gitignore": "build/\n*.log\n", "src/run.log": "two\n", "build/out.txt": "two\n", "src/.gitignore": "*.gen\n", "src/b.txt": "two\n", "src/c.gen": "two\n", ".git/config": "two\n",
	})
	kit, err := Open(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer kit.Close()
	for _, step := range []struct{ tool, args, want string }{
		{"read", `{"path":"` + filepath.Join(dir, "a.txt") + `"}`, "one\ntwo\ntwo\n"},
		{"read", `{"path":"a.txt","offset":2,"limit":1}`, "two\n[the file goes on; read from offset 3]"},
		{"read", `{"path":"a.txt","offset":9}`, "error: a.txt ends at line 3"},
		{"read", `{"path":"empty"}`, "(the file is empty)"},
		{"read", `{"path":"long"}`, strings.Repeat("x", longestRead) + "[the rest of this line is left out]\n"},
		{"read", `{"path":"blob"}`, "error: blob is not a text file"},
		{"read", `{"path":"src"}`, "error: src is a folder; list it with glob"},
		{"read", `{"path":"gone"}`, "error: gone: no such file or directory"},
		{"grep", `{"pattern":"^tw"}`, "a.txt:2:two\na.txt:3:two\ndos.txt:2:two\nsrc/b.txt:1:two"},
		{"grep", `{"pattern":"two","path":"src","glob":"*.txt"}`, "src/b.txt:1:two"},
		{"grep", `{"pattern":"two","path":"src"}`, "src/b.txt:1:two"},
		{"grep", `{"pattern":"two","path":"build"}`, "build/out.txt:1:two"},
		{"grep", `{"pattern":"three","path":"a.txt"}`, "(no match)"},
		{"glob", `{"pattern":"*.txt"}`, "a.txt\ndos.txt\nsrc/b.txt"},
		{"glob", `{"pattern":"./src/**"}`, "src/.gitignore\nsrc/b.txt"},
		{"edit", `{"path":"a.txt","old_string":"two","new_string":"2"}`, "error: old_string occurs 2 times in a.txt; add the lines around it, or set replace_all"},
		{"edit", `{"path":"a.txt","old_string":"two","new_string":"","replace_all":true}`, "edited a.txt"},
		{"read", `{"path":"a.txt"}`, "one\n\n\n"},
		{"edit", `{"path":"dos.txt","old_string":"one\ntwo","new_string":"1\n2"}`, "edited dos.txt"},
		{"read", `{"path":"dos.txt"}`, "1\r\n2\r\n"},
		{"write", `{"path":"new/deep/file","content":""}`, "wrote new/deep/file"},
		{"write", `{"path":"a.txt"}`, `error: the argument "content" is missing`},
		{"write", `{"path":7,"content":""}`, `error: the argument "path" cannot be a number`},
		{"write", `["a.txt"]`, "error: the arguments are not a JSON object"},
		{"Read", `{}`, `error: there is no tool "Read"; did you mean "read"?`},
	} {
		got, failed, err := kit.Parse(step.tool, step.args).Run(t.Context())
		if err != nil || got != step.want || failed != strings.HasPrefix(step.want, "error") {
			t.Errorf("%s %s: %.200q, failed %t, %v; want %.200q", step.tool, step.args, got, failed, err, step.want)
		}
	}
}
