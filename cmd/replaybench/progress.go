package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"replaybench/internal/importer"
	"replaybench/internal/text/inert"
	"replaybench/internal/text/words"
	"replaybench/runner"
	"replaybench/runner/record"
)

// progress shows how work stands: on a terminal as a bar that is redrawn below
// what is printed, and in a log as lines alone.
type progress struct {
	w     io.Writer
	live  bool
	start time.Time
	// done is the count that a stage last gave.
	done int

	mu  sync.Mutex
	bar string
	// tick keeps the bar's clock moving. It is nil while no bar is shown.
	tick *time.Timer
}

func newProgress(w io.Writer) *progress {
	return &progress{w: w, live: terminalWidth(w) > 0 && os.Getenv("CI") == "", start: time.Now()}
}

// ofRun prints each trial in a log, and on a terminal those that did not pass.
func (p *progress) ofRun(now runner.Progress) {
	total := now.Done + now.Running + now.Waiting
	if now.Stage != "" {
		p.ofStage(now, total)
		return
	}
	if t := now.Ended; t != nil && (!p.live || t.Outcome != record.Pass) {
		line := fmt.Sprintf("[%d/%d] %-5s %s/%s on %s (%s %d, %.1fs)", now.Done, total, t.Outcome, t.Suite, t.Case, t.Model, t.Role, t.Index, t.Seconds)
		p.print(strings.TrimSuffix(line+": "+words.Line(t.Reason, 300), ": "))
	}
	p.show(now.Done, total, fmt.Sprint(now.Running, " running"))
}

// ofStage prints each piece of work that ends in a log, since each can take minutes.
func (p *progress) ofStage(now runner.Progress, total int) {
	switch ended := now.Done > p.done; {
	case !p.live && now.Note != "":
		p.print(fmt.Sprintf("[%d/%d] %s %s", now.Done, total, now.Stage, words.Line(now.Note, 400)))
	case !p.live && ended && total > 1:
		p.print(fmt.Sprintf("[%d/%d] cases %s", now.Done, total, now.Stage))
	}
	p.done = now.Done
	p.show(now.Done, total, now.Stage)
}

// ofImport prints each case in a log.
func (p *progress) ofImport(now importer.Progress) {
	if !p.live && now.Saved != nil && now.Total > 1 {
		p.print(fmt.Sprintf("[%d/%d] %s", now.Done, now.Total, now.Saved.Name))
	}
	p.show(now.Done, now.Total, now.Stage)
}

func (p *progress) warn(message string) { p.print("warning: " + message) }

func (p *progress) print(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	shown := p.tick != nil
	p.erase()
	if fmt.Fprintln(p.w, inert.Line(line)); shown {
		p.draw()
	}
}

func (p *progress) show(done, total int, detail string) {
	const cells = 24
	if !p.live {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	filled := cells * done / max(total, 1)
	p.bar = fmt.Sprintf("%s%s %d/%d · %s", strings.Repeat("█", filled), strings.Repeat("░", cells-filled), done, total, detail)
	p.draw()
}

func (p *progress) draw() {
	p.erase()
	fmt.Fprint(p.w, ansi.Truncate(fmt.Sprint(p.bar, " · ", time.Since(p.start).Round(time.Second)), terminalWidth(p.w)-1, ""))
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
