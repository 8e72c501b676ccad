package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"replaybench/fixtures/formats"
	"replaybench/fixtures/session"
	"replaybench/runner/internal/engine"
)

// mostCopied bounds the bytes of transcript that are read after a turn.
const mostCopied = 1 << 30

// A Conversation is one that the agent logs in its home, in a known format.
type Conversation struct {
	// ID is empty until the agent has started the conversation.
	ID string
	// Lost says that the log no longer holds the conversation from its start.
	Lost bool
	// opened is the time of the first prompt.
	opened string
}

// Status describes the conversation.
func (h *Host) Status(c Conversation) engine.Status {
	return engine.Status{SessionID: c.ID, TranscriptLost: c.Lost, Version: h.Version}
}

// A Log says where to find what an agent did in one turn.
type Log struct {
	// Dir is the folder in its home that holds all its logs, and Glob finds the
	// main one in there.
	Dir, Glob string
	Since     time.Time
	// Reply is the last that the agent printed, in case the log lacks it.
	Reply string
}

// EmitLog emits what the log holds of the turn, and notes whether it is still whole.
func (h *Host) EmitLog(c *Conversation, log Log, emit func(session.Event)) error {
	events, err := h.readLog(log)
	if err != nil {
		return fmt.Errorf("read the agent's transcript: %w", err)
	}
	first := slices.IndexFunc(events, func(e session.Event) bool { return e.Kind == session.KindPrompt })
	if first >= 0 && c.opened == "" {
		c.opened = events[first].Time
	}
	c.Lost = first < 0 || events[first].Time != c.opened
	replied := false
	for _, e := range events {
		at, _ := time.Parse(time.RFC3339Nano, e.Time)
		// The runner records the prompt, and how the turn ended.
		if at.Before(log.Since.Truncate(time.Millisecond)) || e.Kind == session.KindPrompt || e.Kind == session.KindError || e.Kind == session.KindInterrupt {
			continue
		}
		e.KeptFrom, replied = 0, replied || e.Kind == session.KindReply
		emit(e)
	}
	if !replied && log.Reply != "" {
		emit(session.Event{Kind: session.KindError, Text: "the agent's transcript is gone, and this turn's tool calls with it"})
		emit(session.Event{Kind: session.KindReply, Text: log.Reply, Final: true})
	}
	return nil
}

// readLog reads a copy that holds only plain files, since the readers follow
// links. A log that is missing or spoilt has no events.
func (h *Host) readLog(log Log) ([]session.Event, error) {
	dir, err := os.MkdirTemp("", "replaybench-transcript-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	room := int64(mostCopied)
	err = fs.WalkDir(h.Home.FS(), log.Dir, func(name string, entry fs.DirEntry, unreadable error) error {
		if extension := filepath.Ext(name); unreadable == nil && entry.Type().IsRegular() && (extension == ".jsonl" || extension == ".json") {
			return h.copyOut(name, filepath.Join(dir, name), &room)
		}
		return nil
	})
	if found, _ := fs.Glob(os.DirFS(dir), log.Dir+"/"+log.Glob); err == nil && len(found) > 0 {
		if s, spoilt := formats.Read(filepath.Join(dir, found[0])); spoilt == nil {
			return s.Events, nil
		}
	}
	return nil, err
}

func (h *Host) copyOut(name, to string, room *int64) error {
	source, err := h.Home.Open(name)
	if errors.Is(err, fs.ErrPermission) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	n, err := io.Copy(target, io.LimitReader(source, *room))
	*room -= n
	return errors.Join(err, target.Close())
}
