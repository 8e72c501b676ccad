package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mount is one step in building the file system that bwrap shows.
type mount struct {
	path   string
	option []string // bwrap's option, less the path
}

func (m mount) isBlank() bool { return m.option[0] == "--tmpfs" }

func bubblewrapOptions(l launch) ([]string, error) {
	options := []string{"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--chdir", l.Dir}
	if l.network {
		options = append(options, "--share-net")
	}
	for _, entry := range l.Env {
		name, value, _ := strings.Cut(entry, "=")
		if name == "TMPDIR" && value == l.temp {
			value = "/tmp"
		}
		options = append(options, "--setenv", name, value)
	}
	mounts := viewMounts(l.view, resolve(l.temp, nil))
	anchors, err := tempAnchors(mounts, l.temp)
	if err != nil {
		return nil, err
	}
	mounts = slices.Concat([]mount{
		{"/proc", []string{"--proc"}},
		{"/dev", []string{"--dev"}},
		{"/tmp", []string{"--bind", l.temp}},
	}, anchors, mounts)
	slices.SortStableFunc(mounts, func(a, b mount) int { return cmp.Compare(len(a.path), len(b.path)) })
	for _, m := range mounts {
		options = append(append(options, m.option...), m.path)
	}
	for _, m := range mounts {
		if m.isBlank() {
			options = append(options, "--remount-ro", m.path)
		}
	}
	return append(options, "--remount-ro", "/"), nil
}

func viewMounts(v view, temp string) []mount {
	var mounts []mount
	for _, g := range v.grants {
		switch {
		case g.path == temp:
		case g.write:
			mounts = append(mounts, mount{g.path, []string{"--bind", g.path}})
		default:
			mounts = append(mounts, mount{g.path, []string{"--ro-bind-try", g.path}})
		}
	}
	for _, path := range v.hidden {
		switch info, err := os.Stat(path); {
		case err != nil:
		case info.IsDir():
			mounts = append(mounts, mount{path, []string{"--tmpfs"}})
		default:
			mounts = append(mounts, mount{path, []string{"--ro-bind", os.DevNull}})
		}
	}
	for path, target := range v.links {
		if !v.shows(path) {
			mounts = append(mounts, mount{path, []string{"--symlink", target}})
		}
	}
	return mounts
}

// tempAnchors keeps mount points out of the box's /tmp, which lasts between
// commands: one command could swap a mount point for a symlink, and bwrap would
// follow it for the next. Each gets a blank file system of its own to stand on.
func tempAnchors(mounts []mount, temp string) ([]mount, error) {
	var anchors []mount
	seen := map[string]bool{}
	for _, m := range mounts {
		rest, ok := strings.CutPrefix(m.path, "/tmp/")
		top, _, nested := strings.Cut(rest, "/")
		if !ok || seen[top] {
			continue
		}
		seen[top] = true
		onHost := filepath.Join(temp, top)
		if info, err := os.Lstat(onHost); err == nil && !info.IsDir() && (nested || !info.Mode().IsRegular()) {
			if err := os.Remove(onHost); err != nil {
				return nil, err
			}
		}
		if nested {
			anchors = append(anchors, mount{"/tmp/" + top, []string{"--tmpfs"}})
		}
	}
	return anchors, nil
}
