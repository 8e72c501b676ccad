package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"replaybench/internal/disk"
	"replaybench/internal/sandbox/reexec"
)

// host is what boxes take from this machine.
type host struct {
	vars    map[string]string // our environment, over the settings of "go env -w"
	home    string            // the user's; empty if unknown
	deny    []string
	path    []string // PATH, less its relative and denied folders
	view    view     // the system and the toolchains
	secrets []string // files in view that no box reads
	logins  []string // files in view that only setup reads
	self    string

	goModules, goBuilds string // the user's Go caches; empty if unusable
	uvPythons           string // where uv keeps the interpreters that it fetches; likewise
}

var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/etc/resolv.conf",
	"/sys/devices/system/cpu", "/nix/store", "/gnu/store", "/snap", "/opt/hostedtoolcache",
}

// systemSecrets are globs. Most matter only when we run as root, who owns them.
var systemSecrets = []string{
	"/etc/shadow*", "/etc/gshadow*", "/etc/environment", "/etc/ssh/*_key", "/etc/ssl/private",
	"/etc/pki/tls/private", "/etc/apt/auth.conf", "/etc/apt/auth.conf.d", "/etc/kubernetes", "/etc/rancher",
	"/etc/gitlab-runner", "/etc/buildkite-agent", "/etc/letsencrypt", "/etc/wireguard", "/etc/krb5.keytab",
}

// settingsInPrefix are the files of an installation that can hold a registry's login.
var settingsInPrefix = []string{"etc/npmrc", "etc/pip.conf", "etc/gitconfig", "pip.conf", ".condarc", "conf/settings.xml"}

func survey(deny, allow []string) *host {
	h := &host{vars: hostVariables(), deny: deny, view: view{links: map[string]string{}}}
	sealDescriptors()
	h.home, _ = os.UserHomeDir()
	h.self, _ = reexec.Executable()
	for _, path := range slices.Concat(systemPaths, allow) {
		h.view.grant(path, false, deny)
	}
	h.grantToolchains()

	goPath, _, _ := strings.Cut(cmp.Or(h.vars["GOPATH"], h.inHome("go")), ":")
	h.goModules = cmp.Or(h.vars["GOMODCACHE"], under(goPath, "pkg/mod"))
	if !h.usable(h.goModules) {
		h.goModules = ""
	}
	if dir := cmp.Or(h.vars["UV_PYTHON_INSTALL_DIR"], h.inHome(".local/share/uv/python")); h.find("uv") != "" && h.usable(dir) {
		h.uvPythons = dir
	}
	userCache, _ := os.UserCacheDir()
	if dir := cmp.Or(h.vars["GOCACHE"], under(userCache, "go-build")); filepath.IsAbs(dir) {
		h.goBuilds = dir
	}

	for _, glob := range systemSecrets {
		paths, _ := filepath.Glob(glob)
		for _, path := range paths {
			if holdsAnything(path) {
				h.secrets = append(h.secrets, resolve(path, nil))
			}
		}
	}
	for _, dir := range append([]string{"/bin", "/usr/bin"}, h.path...) {
		for _, name := range settingsInPrefix {
			path := filepath.Join(filepath.Dir(dir), name)
			if content, err := os.ReadFile(path); err == nil && withoutLogins(string(content)) != string(content) {
				h.logins = append(h.logins, resolve(path, nil))
			}
		}
	}
	return h
}

// sealDescriptors keeps the files and sockets that we inherited from passing on into boxes.
func sealDescriptors() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}

func hostVariables() map[string]string {
	configDir, _ := os.UserConfigDir()
	goSettings, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), under(configDir, "go/env")))
	vars := map[string]string{}
	for _, entry := range append(strings.Split(string(goSettings), "\n"), os.Environ()...) {
		if name, value, _ := strings.Cut(entry, "="); value != "" {
			vars[name] = value
		}
	}
	return vars
}

// usable reports whether a path found in the environment may be shown: it is
// not denied, and would not show the user's home or a shared folder with it.
func (h *host) usable(path string) bool {
	if !filepath.IsAbs(path) {
		return false
	}
	path = resolve(path, nil)
	_, denied := enclosing(h.deny, path)
	private := []string{h.home, h.inHome(".local"), h.inHome(".config"), os.TempDir(), "/tmp", "/var/tmp", "/run", "/home"}
	return !denied && !slices.ContainsFunc(private, func(dir string) bool {
		return dir != "" && disk.Within(resolve(dir, nil), path)
	})
}

func (h *host) inHome(name string) string { return under(h.home, name) }

// under joins dir and name, and is empty if dir is.
func under(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

// holdsAnything reports whether we can read something from a file or folder.
// Hiding one costs every command a mount.
func holdsAnything(path string) bool {
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(path)
	return len(content) > 0 || len(entries) > 0
}
