package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"replaybench/internal/disk"
)

// toolchainHomes gives the variables that locate toolchains, each with its
// default in the user's home. A box has another home, so it is told.
var toolchainHomes = map[string]string{
	"RUSTUP_HOME": ".rustup", "PYENV_ROOT": ".pyenv", "RBENV_ROOT": ".rbenv", "VOLTA_HOME": ".volta",
	"ASDF_DATA_DIR": ".asdf", "MISE_DATA_DIR": ".local/share/mise",
	"GOROOT": "", "JAVA_HOME": "", "DOTNET_ROOT": "", "ANDROID_HOME": "", "GEM_HOME": "", "CONDA_PREFIX": "",
}

// installMarks show that the parent of a bin folder is an installation and
// nothing else: of conda, a virtual environment, Go, a JDK, Node or Homebrew.
var installMarks = []string{"conda-meta", "pyvenv.cfg", "pkg/tool", "jmods", "lib/modules", "include/node", "Cellar"}

// grantToolchains shows what the programs on PATH need.
func (h *host) grantToolchains() {
	for name, fallback := range toolchainHomes {
		if h.vars[name] == "" && fallback != "" && disk.Exists(h.inHome(fallback)) {
			h.vars[name] = h.inHome(fallback)
		}
		if !h.grantFound(h.vars[name]) {
			delete(h.vars, name)
		}
	}
	h.grantFound(h.vars["RUNNER_TOOL_CACHE"])
	if installed, _ := filepath.Glob(h.inHome(".local/lib/python*")); len(installed) > 0 && h.grantFound(h.inHome(".local/lib")) {
		h.vars["PYTHONUSERBASE"] = h.inHome(".local")
	}
	for _, dir := range filepath.SplitList(h.vars["PATH"]) {
		if dir = filepath.Clean(dir); h.usable(dir) && !slices.Contains(h.path, dir) {
			h.path = append(h.path, dir)
			h.grantPrograms(dir)
			h.grantLinkedPrograms(dir)
		}
	}
}

// grantFound shows a path that nobody asked for by name, if that is safe.
func (h *host) grantFound(path string) bool {
	if !disk.Exists(path) || !h.usable(path) {
		return false
	}
	h.view.grant(path, false, h.deny)
	return true
}

// grantPrograms shows a folder of programs and the rest of their installation.
// Any other parent, such as ~/.cargo or a project, may hold secrets, so only its
// library folders are shown.
func (h *host) grantPrograms(dir string) {
	h.grantFound(dir)
	parent := filepath.Dir(dir)
	switch filepath.Base(dir) {
	case "shims":
		h.grantFound(parent)
	case ".bin":
		if filepath.Base(parent) == "node_modules" {
			h.grantFound(parent)
		}
	case "bin", "sbin", "condabin":
		if slices.ContainsFunc(installMarks, func(mark string) bool { return disk.Exists(filepath.Join(parent, mark)) }) && h.grantFound(parent) {
			h.grantBasePython(parent)
			return
		}
		for _, name := range []string{"lib", "lib64", "libexec", "include", "boot"} {
			if parent != "/" {
				h.grantFound(filepath.Join(parent, name))
			}
		}
		if h.usable(parent) {
			h.grantFound(filepath.Join(parent, "share"))
		}
	}
}

// grantBasePython shows the interpreter that a virtual environment was made from.
func (h *host) grantBasePython(venv string) {
	config, _ := os.ReadFile(filepath.Join(venv, "pyvenv.cfg"))
	for line := range strings.Lines(string(config)) {
		if dir, ok := strings.CutPrefix(strings.TrimSpace(line), "home = "); ok && !disk.Exists(filepath.Join(dir, "../pyvenv.cfg")) {
			h.grantPrograms(dir)
		}
	}
}

// grantLinkedPrograms follows the links that installers such as pipx leave in dir.
func (h *host) grantLinkedPrograms(dir string) {
	if resolved := resolve(dir, nil); resolved == "/usr/bin" || resolved == "/usr/sbin" {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			continue
		}
		link := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(link); err != nil || info.IsDir() || info.Mode()&0o111 == 0 {
			continue
		}
		target := resolve(link, h.view.links)
		if h.view.shows(target) {
			continue
		}
		if modules, _, ok := strings.Cut(target, "/node_modules/"); ok {
			h.grantFound(modules + "/node_modules")
		} else if filepath.Base(filepath.Dir(target)) == "bin" {
			h.grantPrograms(filepath.Dir(target))
		}
		h.grantFound(target)
	}
}
