package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Digest stands for the version of a program that cannot be asked for one. It
// covers the executable, the files that its arguments name in full, and the
// versions of the npm or Python packages that it was installed with.
func (p Program) Digest() (string, error) {
	target, err := filepath.EvalSymlinks(p.path)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	for i, path := range append([]string{target}, p.args...) {
		if info, err := os.Stat(path); i > 0 && (err != nil || !filepath.IsAbs(path) || !info.Mode().IsRegular()) {
			continue
		}
		if err := hashFile(sum, path); err != nil {
			return "", err
		}
		for dir := filepath.Dir(path); strings.Contains(dir, "/node_modules/"); dir = filepath.Dir(dir) {
			if hashFile(sum, filepath.Join(dir, "package.json")) == nil {
				break
			}
		}
	}
	for _, prefix := range []string{installation(p.path), installation(target)} {
		packages, _ := filepath.Glob(filepath.Join(prefix, "lib", "python*", "site-packages", "*.dist-info"))
		for _, dir := range packages {
			_, _ = io.WriteString(sum, filepath.Base(dir))
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:8]), nil
}

func hashFile(sum io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(sum, file)
	return err
}
