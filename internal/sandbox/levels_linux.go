package sandbox

import "golang.org/x/sys/unix"

const (
	remedy = "install bubblewrap and allow user namespaces (on Ubuntu: sysctl kernel.apparmor_restrict_unprivileged_userns=0), " +
		"or use Linux 5.19 or later with Landlock enabled"
	unconfinedProcessGap = "Commands can signal your other processes and read their environment."
)

func newLevel(name string) (level, error) {
	if name == bubblewrapName {
		return newBubblewrap()
	}
	return newLandlock()
}

func newUnconfined() level {
	// Closes /proc/PID/environ, where our keys are, to all but root.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	return unconfined{}
}
