//nolint:thelper // the functions given to each are subtests
package sandbox_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"slices"
	"sync/atomic"
	"testing"

	"replaybench/internal/sandbox"
	"replaybench/internal/sandbox/sandboxtest"
	"replaybench/internal/testkit/testenv"
)

// registry serves one package, dep, to the Go, npm, pip and cargo clients.
type registry struct {
	url, npmIntegrity string
	archivesServed    atomic.Int32
}

func folder(t *testing.T, files map[string]string) fs.FS {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, files)
	return os.DirFS(dir)
}

func zipped(t *testing.T, files map[string]string) string {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range files {
		file, err := w.Create(name)
		must(t, err)
		_, err = file.Write([]byte(content))
		must(t, err)
	}
	must(t, w.Close())
	return archive.String()
}

func tarred(t *testing.T, files map[string]string) string {
	t.Helper()
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	w := tar.NewWriter(compressed)
	must(t, errors.Join(w.AddFS(folder(t, files)), w.Close(), compressed.Close()))
	return archive.String()
}

func newRegistry(t *testing.T) *registry {
	t.Helper()
	r, pages := &registry{}, map[string]string{}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		page, ok := pages[req.URL.Path]
		if !ok {
			http.NotFound(w, req)
			return
		}
		if slices.Contains([]string{".zip", ".tgz", ".whl", ".crate"}, path.Ext(req.URL.Path)) {
			r.archivesServed.Add(1)
		}
		_, _ = w.Write([]byte(page))
	}))
	r.url = "http://" + server.Listener.Addr().String()
	pages["/example.test/dep/@v/v1.0.0.info"] = `{"Version": "v1.0.0"}`
	pages["/example.test/dep/@v/v1.0.0.mod"] = "module example.test/dep\n"
	pages["/example.test/dep/@v/v1.0.0.zip"] = zipped(t, map[string]string{"example.test/dep@v1.0.0/dep.go": "package dep\n"})
	pages["/dep.tgz"] = tarred(t, map[string]string{"package/package.json": `{"name": "dep", "version": "1.0.0"}`, "package/index.js": ""})
	sum := sha512.Sum512([]byte(pages["/dep.tgz"]))
	r.npmIntegrity = "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
	pages["/simple/dep/"] = `<!DOCTYPE html><html><a href="/dep-1-py3-none-any.whl">dep</a></html>`
	pages["/dep-1-py3-none-any.whl"] = zipped(t, map[string]string{
		"dep.py": "", "dep-1.dist-info/RECORD": "", "dep-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: dep\nVersion: 1\n",
		"dep-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
	})
	pages["/dep.crate"] = tarred(t, map[string]string{"dep-1.0.0/Cargo.toml": "[package]\nname = 'dep'\nversion = '1.0.0'\n", "dep-1.0.0/src/lib.rs": ""})
	pages["/config.json"] = `{"dl": "` + r.url + `/{crate}.crate"}`
	pages["/3/d/dep"] = fmt.Sprintf(`{"name": "dep", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, sha256.Sum256([]byte(pages["/dep.crate"])))
	server.Start()
	t.Cleanup(server.Close)
	return r
}

func TestSetupDownloadsServeTrialsOffline(t *testing.T) {
	for _, c := range []struct {
		program, setup, use string
		trees               int // that share one download
	}{
		{"go", "go mod download example.test/dep", "go build", 2},
		{"npm", "npm ci --no-audit", `node -e "require('dep')"`, 2},
		{"cargo", "cargo fetch", "cargo check", 2},
		{"python3", "python3 -m venv --without-pip .venv; pip --python .venv install dep", "python3 -c 'import dep'", 1},
	} {
		t.Run(c.program, func(t *testing.T) {
			testenv.Program(t, c.program)
			each(t, confining, func(t *testing.T, mode string) {
				r, home := newRegistry(t), os.Getenv("HOME")
				t.Setenv("GOMODCACHE", "")
				t.Setenv("GOFLAGS", "-modcacherw")
				t.Setenv("GOPROXY", r.url)
				t.Setenv("GOSUMDB", "off")
				t.Setenv("PIP_INDEX_URL", r.url+"/simple")
				testenv.Write(t, home, map[string]string{
					".npmrc":             "registry=" + r.url + "\n//example.test/:_authToken=planted\n",
					".cargo/config.toml": "[registries.own]\nindex = 'sparse+" + r.url + "/'\ntoken = 'planted'\n",
				})
				for range c.trees {
					s, scope := sandboxtest.New(t, sandbox.Config{Mode: mode}, r.project())
					setup, network := scope, scope
					setup.Setup, network.Network = true, true
					succeed(t, sandboxtest.Open(t, s, setup), c.setup)
					trial := sandboxtest.Open(t, s, scope)
					succeed(t, trial, c.use)
					for _, box := range []*sandbox.Box{trial, sandboxtest.Open(t, s, network)} {
						refuse(t, box, "grep -Rs planted ~ "+scope.State+"/home "+home+" | grep .")
						refuse(t, box, "touch "+home+"/go/pkg/mod/x || touch "+home+"/.cargo/registry/x")
						if c.program == "go" {
							succeed(t, box, c.use)
						}
					}
				}
				if n := r.archivesServed.Load(); n != 1 {
					t.Errorf("downloaded %d times", n)
				}
			})
		})
	}
}

func (r *registry) project() map[string]string {
	return map[string]string{
		"go.mod": "module m\n\ngo 1.24\n\nrequire example.test/dep v1.0.0\n", "m.go": "package m\n\nimport _ \"example.test/dep\"\n",
		"package.json": `{"dependencies": {"dep": "1.0.0"}}`,
		"package-lock.json": fmt.Sprintf(`{"lockfileVersion": 3, "packages": {"": {"dependencies": {"dep": "1.0.0"}},
			"node_modules/dep": {"version": "1.0.0", "resolved": "%s/dep.tgz", "integrity": %q}}}`, r.url, r.npmIntegrity),
		"Cargo.toml": "[package]\nname = 'm'\nversion = '1.0.0'\n[dependencies]\ndep = {version = '1', registry = 'own'}\n", "src/lib.rs": "",
	}
}
