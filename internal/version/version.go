// Package version says which build of replaybench this is.
package version

import "runtime/debug"

// release is set by the linker in a release build.
var release string

// String returns the release, else what the Go toolchain noted of the commit.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == "replaybench" && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	}
	return "devel"
}
