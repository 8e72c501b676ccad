package worktree

import (
	"replaybench/internal/git/patch"
)

// maxIgnoreBytes is the size past which a .gitignore that a trial wrote is not read.
const maxIgnoreBytes = 1 << 20

func (o *origin) ignoreFile(path string) ([]byte, error) {
	if o.hides(path) {
		return nil, nil
	}
	f, err := o.file(path)
	return ignoreText(f), err
}

// ignoreText takes a symlink for absent, as git does.
func ignoreText(f *patch.File) []byte {
	if f == nil || !plain(f.Mode) {
		return nil
	}
	return f.Data
}

func plain(mode patch.Mode) bool { return mode == patch.Regular || mode == patch.Executable }

func (d *treeFiles) ignoreFile(path string) ([]byte, error) {
	if st, err := d.stamp(path); err == nil && plain(st.gitMode()) && st.size <= maxIgnoreBytes {
		return d.read(path, st)
	}
	return nil, nil
}
