package workspace

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"replaybench/fixtures"
	"replaybench/internal/toolcall/shell"
	"replaybench/suites"
)

// toolchains are the programs that a setup does not bring along, unless it names them first.
var toolchains = []string{"go", "node", "npm", "npx", "pnpm", "yarn", "bun", "python3", "uv", "poetry", "cargo", "java", "mvn", "gradle", "make"}

// MissingToolchains names each toolchain that a setup or some checks start, and that is not on PATH.
func MissingToolchains(settings suites.Settings, checks []fixtures.Check) error {
	if settings.Env["PATH"] != "" {
		return nil
	}
	scripts := slices.Clone(settings.Setup)
	for _, c := range checks {
		scripts = append(scripts, c.Run)
	}
	var problems []error
	named := map[string]bool{}
	for i, script := range scripts {
		// Such a script may see to a missing program itself.
		careful := strings.Contains(script, "command -v") || strings.Contains(script, "which ") || strings.Contains(script, "PATH=") || strings.HasSuffix(script, "|| true")
		for _, c := range shell.Parse(script, ".") {
			words := c.Texts()
			if len(words) > 0 && !careful && !named[words[0]] && slices.Contains(toolchains, words[0]) && !onPath(words[0]) {
				where := "a check"
				if i < len(settings.Setup) {
					where = strings.TrimSuffix("the setup at "+settings.SetupPosition(i), " at ")
				}
				problems = append(problems, fmt.Errorf("%s is not on PATH, and %s needs it for %q; install it, or change that command", words[0], where, script))
			}
			for _, word := range words {
				name, _, _ := strings.Cut(word, "@")
				name, _, _ = strings.Cut(name, "=")
				named[name] = true
			}
			named["pnpm"], named["yarn"] = named["pnpm"] || named["corepack"], named["yarn"] || named["corepack"]
		}
	}
	return errors.Join(problems...)
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
