package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"replaybench/internal/inert"
	"replaybench/internal/words"
	"replaybench/runner"
	"replaybench/runner/record"
)

// terminalWidth returns the width of the terminal that w is, or 0.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

func inColour(w io.Writer) bool { return terminalWidth(w) > 0 && os.Getenv("NO_COLOR") == "" }

// progress shows how a run stands: on a terminal as a bar that is redrawn, with
// only the trials that did not pass above it, and in a log as a line per trial.
type progress struct {
	w     io.Writer
	live  bool
	start time.Time

	mu  sync.Mutex
	now runner.Progress
	// tick keeps the bar's clock moving. It is nil while no bar is shown.
	tick *time.Timer
}

func newProgress(w io.Writer) *progress {
	return &progress{w: w, live: terminalWidth(w) > 0 && os.Getenv("CI") == "", start: time.Now()}
}

func (p *progress) warn(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.print("warning: " + message)
}

func (p *progress) update(now runner.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.now = now
	if t := now.Ended; t != nil && (!p.live || t.Outcome != record.Pass) {
		line := fmt.Sprintf("[%d/%d] %-5s %s/%s on %s (%s %d, %.1fs)",
			now.Done, now.Done+now.Running+now.Waiting, t.Outcome, t.Suite, t.Case, t.Model, t.Role, t.Index, t.Seconds)
		p.print(strings.TrimSuffix(line+": "+words.Line(t.Reason, 300), ": "))
	}
	if p.live {
		p.draw()
	}
}

func (p *progress) print(line string) {
	p.erase()
	fmt.Fprintln(p.w, inert.Line(line))
}

func (p *progress) draw() {
	const cells = 24
	p.erase()
	total := p.now.Done + p.now.Running + p.now.Waiting
	filled := cells * p.now.Done / max(total, 1)
	bar := fmt.Sprintf("%s%s %d/%d · %d running · %s", strings.Repeat("█", filled), strings.Repeat("░", cells-filled),
		p.now.Done, total, p.now.Running, time.Since(p.start).Round(time.Second))
	fmt.Fprint(p.w, ansi.Truncate(bar, terminalWidth(p.w)-1, ""))
	p.tick = time.AfterFunc(time.Second, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.tick != nil {
			p.draw()
		}
	})
}

func (p *progress) erase() {
	if p.tick != nil {
		p.tick.Stop()
		p.tick = nil
		fmt.Fprint(p.w, "\r"+ansi.EraseEntireLine)
	}
}

// clear takes the bar away.
func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}
