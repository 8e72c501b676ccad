// Package bench measures the release build from outside, beside what it is
// compared with. It holds only benchmarks, which .ci/bench runs.
package bench
