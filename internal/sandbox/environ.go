package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"replaybench/internal/disk"
)

// The variables that pass from our environment into a box, as globs.
var (
	plainVariables = append([]string{
		"LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "LC_COLLATE", "LC_MESSAGES", "LC_NUMERIC", "LC_TIME", "TZ", "USER", "LOGNAME",
		"GOFLAGS", "GOTOOLCHAIN", "GOEXPERIMENT", "GOAMD64", "GOARM64", "GOMAXPROCS", "GOPRIVATE", "GONOSUMDB", "GOSUMDB",
		"CGO_ENABLED", "CGO_*FLAGS", "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "PKG_CONFIG_PATH", "LD_LIBRARY_PATH",
		"SDKROOT", "DEVELOPER_DIR", "RUSTUP_TOOLCHAIN", "RUSTFLAGS", "RUST_BACKTRACE", "GEM_PATH",
		"UV_PYTHON", "PYENV_VERSION", "PYTHONUSERBASE", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "RBENV_VERSION",
	}, slices.Collect(maps.Keys(toolchainHomes))...)

	// networkFiles name certificates and the like, which a box with network may read.
	networkFiles = []string{
		"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO",
		"CARGO_HTTP_CAINFO", "PIP_CERT", "PIP_FIND_LINKS",
	}
	networkVariables = append([]string{
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
		"GOPROXY", "GONOPROXY", "GOINSECURE", "NPM_CONFIG_REGISTRY", "npm_config_registry", "YARN_REGISTRY", "YARN_NPM_REGISTRY_SERVER",
		"COREPACK_NPM_REGISTRY", "COREPACK_INTEGRITY_KEYS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_TRUSTED_HOST",
		"PIP_DEFAULT_TIMEOUT", "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL", "UV_NATIVE_TLS", "UV_HTTP_TIMEOUT",
		"CARGO_REGISTRIES_*_INDEX",
	}, networkFiles...)
	loginVariables = []string{"CARGO_REGISTRIES_*_TOKEN", "UV_INDEX_*_USERNAME", "UV_INDEX_*_PASSWORD"}
)

var (
	urlLogin  = regexp.MustCompile(`(://)[^/\s,|]*@`)
	lineLogin = regexp.MustCompile(`(?im)^[^#\n]*(token|_auth|password|secret|extraheader)\w*["']?\s*[=:>].*$`)
	// A proxy may be written without its scheme.
	bareLogin = regexp.MustCompile(`^[^/\s]*@`)
)

// withoutLogins removes the credentials from a file of registry settings.
func withoutLogins(settings string) string {
	return lineLogin.ReplaceAllString(urlLogin.ReplaceAllString(settings, "$1"), "")
}

func matchesAny(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(glob, name)
		return ok
	})
}

// environment returns the variables of a box, before the suite's and a command's own.
func (h *host) environment(scope Scope, home, temp string) map[string]string {
	programs := append(slices.Clone(h.path), home+"/.local/bin", home+"/go/bin", home+"/.cargo/bin")
	if scope.makesVenv() || disk.Exists(venvMark(scope)) {
		programs = slices.Insert(programs, 0, filepath.Join(scope.Work, ".venv/bin"))
	}
	env := map[string]string{
		"HOME": home, "TMPDIR": temp, "PWD": scope.Work, "TERM": "dumb",
		"PATH":                strings.Join(programs, ":"),
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0",
		"PIP_DISABLE_PIP_VERSION_CHECK": "1", "npm_config_update_notifier": "false", "RUSTUP_AUTO_INSTALL": "0",
		"CARGO_CACHE_AUTO_CLEAN_FREQUENCY": "never", "UV_PYTHON_INSTALL_DIR": h.uvPythons,
		// Java finds the home folder in the password file.
		"GRADLE_USER_HOME": filepath.Join(home, ".gradle"), "MAVEN_OPTS": "-Duser.home=" + home,
	}
	for name, value := range h.vars {
		switch {
		case matchesAny(plainVariables, name):
			env[name] = value
		case scope.Setup && (matchesAny(networkVariables, name) || matchesAny(loginVariables, name)):
			env[name] = value
		case scope.Network && matchesAny(networkVariables, name):
			env[name] = bareLogin.ReplaceAllString(urlLogin.ReplaceAllString(value, "$1"), "")
		}
	}
	switch {
	case scope.Setup:
		env["GOMODCACHE"] = h.goModules
		// After an install pyenv's pip rewrites the shims, and fails if it cannot.
		env["BASH_FUNC_pyenv-rehash%%"] = "() { :; }"
		for _, name := range h.npmLoginVariables() {
			env[name] = h.vars[name]
		}
	case scope.Network:
		// A module cache of its own, which it can add to, is filled from the user's.
		if h.goModules != "" {
			env["GOPROXY"] = "file://" + h.goModules + "/cache/download," + cmp.Or(env["GOPROXY"], h.defaultGoProxy())
		}
	default:
		maps.Copy(env, map[string]string{
			"GOMODCACHE": h.goModules, "GOPROXY": "off", "CARGO_NET_OFFLINE": "true", "npm_config_offline": "true", "PIP_RETRIES": "0", "UV_OFFLINE": "1",
		})
	}
	// Or "uv run" would install again, with none of setup's downloads.
	if !scope.Setup && scope.Install == "" && !scope.Network && disk.Exists(venvMark(scope)) {
		env["UV_NO_SYNC"] = "1"
	}
	if scope.hasNetwork() {
		// The model relay and tests' own servers are never behind the proxy.
		direct := strings.TrimPrefix(cmp.Or(env["no_proxy"], env["NO_PROXY"])+",127.0.0.1,localhost", ",")
		env["no_proxy"], env["NO_PROXY"] = direct, direct
	}
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return env
}

// overlay returns base with NAME=value entries laid over it.
func overlay(base map[string]string, entries []string) ([]string, error) {
	env := maps.Clone(base)
	for _, entry := range entries {
		name, value, ok := strings.Cut(entry, "=")
		if !ok || name == "" || strings.ContainsRune(entry, 0) {
			return nil, fmt.Errorf("environment entry %q is not of the form NAME=value", name)
		}
		env[name] = value
	}
	list := make([]string, 0, len(env))
	for _, name := range slices.Sorted(maps.Keys(env)) {
		list = append(list, name+"="+env[name])
	}
	return list, nil
}
