package sandbox_test

import (
	"testing"

	"replaybench/internal/testkit/testenv"
)

func TestACachedReleaseOfTheProjectIsHidden(t *testing.T) {
	each(t, confining, func(t *testing.T, mode string) {
		t.Helper()
		cache := t.TempDir()
		t.Setenv("GOMODCACHE", cache)
		testenv.Write(t, cache, map[string]string{
			"example.test/!app@v1.1.0/a.go": "the answer", "cache/download/example.test/!app/@v/v1.1.0.zip": "the answer",
			"example.test/!app@v0.9.0/a.go": "a dependency", "example.test/lib@v1.0.0/a.go": "a dependency",
		})
		box := newBox(t, mode, map[string]string{"go.mod": "module example.test/App\n", "go.sum": "example.test/App v0.9.0 h1:x\n"})
		succeed(t, box, "cd "+cache+"; grep -q dependency 'example.test/!app@v0.9.0/a.go'; grep -q dependency example.test/lib@v1.0.0/a.go")
		refuse(t, box, "grep -q answer "+cache+"/'example.test/!app@v1.1.0/a.go'")
		refuse(t, box, "grep -q answer "+cache+"/'cache/download/example.test/!app/@v/v1.1.0.zip'")
	})
}
