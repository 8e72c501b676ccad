package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/disk"
)

// download is a package manager's store or settings file, which a box finds at
// the usual place in its home. Setup adds to the user's own stores, as it would
// if the user ran it, so that nothing is fetched twice.
type download struct {
	program string // it matters only if this is on PATH
	inHome  string
	onHost  string
	kind    downloadKind
	offline bool // a build without network needs it
}

type downloadKind int

const (
	store downloadKind = iota
	// workingStore is a store that its installer must write to, even if it fetches nothing.
	workingStore
	lock
	settings
)

func (h *host) cargoHome() string { return cmp.Or(h.vars["CARGO_HOME"], h.inHome(".cargo")) }

func (h *host) downloads() []download {
	cargo := h.cargoHome()
	npm := cmp.Or(h.vars["npm_config_cache"], h.vars["NPM_CONFIG_CACHE"], h.inHome(".npm"))
	cache, _ := os.UserCacheDir()
	all := []download{
		{"cargo", ".cargo/registry", under(cargo, "registry"), store, true},
		{"cargo", ".cargo/git", under(cargo, "git"), store, true},
		{"cargo", ".cargo/.package-cache", under(cargo, ".package-cache"), lock, false},
		{"cargo", ".cargo/config.toml", under(cargo, "config.toml"), settings, true},
		{"npm", ".npm/_cacache", under(npm, "_cacache"), store, false},
		{"npm", ".npmrc", h.npmSettings(), settings, false},
		{"pnpm", ".local/share/pnpm/store", h.inHome(".local/share/pnpm/store"), workingStore, false},
		{"yarn", ".cache/yarn", under(cache, "yarn"), workingStore, false},
		{"bun", ".bun/install/cache", h.inHome(".bun/install/cache"), workingStore, false},
		{"uv", ".cache/uv", cmp.Or(h.vars["UV_CACHE_DIR"], under(cache, "uv")), workingStore, false},
		{"java", ".m2/settings.xml", h.inHome(".m2/settings.xml"), settings, true},
		{"python3", ".cache/pip", cmp.Or(h.vars["PIP_CACHE_DIR"], under(cache, "pip")), store, false},
		{"python3", ".config/pip/pip.conf", cmp.Or(h.vars["PIP_CONFIG_FILE"], h.inHome(".config/pip/pip.conf")), settings, false},
		{"python3", ".pip/pip.conf", h.inHome(".pip/pip.conf"), settings, false},
	}
	return slices.DeleteFunc(all, func(d download) bool { return h.find(d.program) == "" || !h.usable(d.onHost) })
}

// provide puts the downloads that scope gets into home, and opens them in v.
func (h *host) provide(scope Scope, home string, v *view) error {
	if scope.Setup && h.goModules != "" && h.find("go") != "" {
		_ = os.MkdirAll(h.goModules, 0o755) // the go command will say if it is needed and cannot be made
	}
	v.grant(h.goModules, scope.Setup, h.deny)
	if scope.Setup && h.uvPythons != "" {
		_ = os.MkdirAll(h.uvPythons, 0o755) // as above
	}
	v.grant(h.uvPythons, scope.Setup, h.deny)
	for _, name := range networkFiles {
		if scope.hasNetwork() && h.usable(h.vars[name]) {
			v.grant(h.vars[name], false, h.deny)
		}
	}
	for _, d := range h.downloads() {
		if err := h.provideOne(d, scope, filepath.Join(home, d.inHome), v); err != nil {
			return err
		}
	}
	return nil
}

func (h *host) provideOne(d download, scope Scope, path string, v *view) error {
	if target, _ := os.Readlink(path); target == d.onHost {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if scope.Setup {
		d.create()
	}
	if d.kind == workingStore && strings.Contains(scope.Install, d.program) && disk.Exists(d.onHost) {
		v.grant(d.onHost, false, h.deny)
		return mirror(d.onHost, path)
	}
	if !d.isFor(scope) || !disk.Exists(d.onHost) || disk.Exists(path) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if d.kind == settings && !scope.Setup {
		content, err := os.ReadFile(d.onHost)
		return errors.Join(err, os.WriteFile(path, []byte(withoutLogins(string(content))), 0o600))
	}
	v.grant(d.onHost, scope.Setup && d.kind != settings, h.deny)
	return os.Symlink(d.onHost, path)
}

// isFor reports whether a box gets the download. One with network fills a store of its own.
func (d download) isFor(scope Scope) bool {
	switch {
	case scope.Setup:
		return true
	case d.kind == settings:
		return d.offline || scope.Network
	default:
		return !scope.Network && (d.offline || d.kind == store && scope.Install != "")
	}
}

// create makes the user's store if it can. Without one, setup fills its own home.
func (d download) create() {
	switch {
	case d.kind == store, d.kind == workingStore:
		_ = os.MkdirAll(d.onHost, 0o755)
	case d.kind == lock && !disk.Exists(d.onHost):
		_ = os.WriteFile(d.onHost, nil, 0o644)
	}
}

func (h *host) npmSettings() string {
	return cmp.Or(h.vars["NPM_CONFIG_USERCONFIG"], h.vars["npm_config_userconfig"], h.inHome(".npmrc"))
}

var npmReference = regexp.MustCompile(`\$\{(\w+)\??\}`)

// npmLoginVariables names the variables that the user's npm settings refer to.
func (h *host) npmLoginVariables() []string {
	content, _ := os.ReadFile(h.npmSettings())
	var names []string
	for _, match := range npmReference.FindAllStringSubmatch(string(content), -1) {
		if match[1] != "HOME" {
			names = append(names, match[1])
		}
	}
	return names
}

// defaultGoProxy returns the GOPROXY that the Go installation falls back on.
func (h *host) defaultGoProxy() string {
	defaults, _ := os.ReadFile(filepath.Join(resolve(h.find("go"), nil), "../../go.env"))
	for line := range strings.Lines(string(defaults)) {
		if proxy, ok := strings.CutPrefix(strings.TrimSpace(line), "GOPROXY="); ok {
			return proxy
		}
	}
	return "direct"
}

// find returns the path of a program on PATH, or nothing.
func (h *host) find(program string) string {
	for _, dir := range h.path {
		if path := filepath.Join(dir, program); disk.Exists(path) {
			return path
		}
	}
	return ""
}
