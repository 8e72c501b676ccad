package tree

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"replaybench/fixtures/session"
)

// WriteText writes the tree and a summary for people to read.
func WriteText(out io.Writer, s *session.Session, opts Options) error {
	w := textWriter{bufio.NewWriterSize(out, 64<<10)}
	if len(s.Events) == 0 {
		w.line("── Replay: empty session (0 events) ──")
		return w.Flush()
	}
	ids, count, get := turns(s, opts.Turn)
	w.line("── Replay: session %.8s ──", s.ID)
	w.line("  events: %d  turns: %d  skipped: %d  source: %s", len(s.Events), count, len(s.Skipped), cmp.Or(opts.Source, "-"))
	w.turns("", ids, get)
	w.summary(s)
	return w.Flush()
}

// A textWriter's errors wait for Flush.
type textWriter struct{ *bufio.Writer }

// line is the only way out, so no control character of a log reaches a terminal.
func (w textWriter) line(format string, args ...any) {
	_, _ = w.WriteString(Harmless(fmt.Sprintf(format, args...)))
	_ = w.WriteByte('\n')
}

func (w textWriter) turns(indent string, ids []string, get func(id string) turn) {
	for i, id := range ids {
		branch, inner := "├──", indent+"│     "
		if i == len(ids)-1 {
			branch, inner = "└──", indent+"      "
		}
		t := get(id)
		w.line("%s%s turn %s [%s → %s]", indent, branch, shortID(id), cmp.Or(t.first.Time, "-"), cmp.Or(t.last.Time, "-"))
		if t.prompt != nil {
			w.line("%suser: %s", inner, quote(asTyped(t.prompt)))
		}
		w.work(inner, t)
		if t.final != nil {
			w.line("%s└── assistant (final): %s", inner, quote(t.final.Text))
		}
		if len(t.others) > 0 {
			w.line("%s(%d other event(s))", inner, len(t.others))
		}
	}
}

func (w textWriter) work(indent string, t turn) {
	for _, c := range t.calls {
		w.line("%s├── tool %s id=%.8s outcome=%s%s", indent, c.start.Tool, c.id, cmp.Or(c.end.Outcome, "-"), subject(c.start))
	}
	for _, agent := range t.subagents {
		w.line("%s├── subagent %.4s outcome=%s", indent, agent.id, cmp.Or(agent.end.Outcome, "-"))
		if child := agent.start.Child; child != nil {
			ids, _, get := turns(child, "")
			w.turns(indent+"│   ", ids, get)
		}
	}
	for _, e := range t.errors {
		w.line("%s├── error: %s", indent, quote(e.Text))
	}
}

// shortID keeps a turn's number whole.
func shortID(id string) string {
	if strings.Trim(id, "0123456789") == "" {
		return id
	}
	return fmt.Sprintf("%.4s", id)
}

// subject names a call's files or command, where they are known.
func subject(call *session.Event) string {
	if text := cmp.Or(strings.Join(call.Paths, " "), call.Command); text != "" {
		return " " + quote(shorten(text, 100))
	}
	return ""
}
