package redact

import (
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"replaybench/fixtures/session"
)

// A finder gathers the secrets in the texts that it visits.
type finder []Finding

func (f *finder) visit(key, text string) string {
	*f = append(*f, Find(withKey(key, text))...)
	return text
}

// LearnSession returns s together with the secrets anywhere in a session.
func (s *Secrets) LearnSession(recorded *session.Session) *Secrets {
	if recorded == nil {
		return s
	}
	// A long log takes seconds, so its parts are searched side by side.
	const eventsAtOnce = 1000
	var mu sync.Mutex
	var all []Finding
	var parts errgroup.Group
	parts.SetLimit(runtime.GOMAXPROCS(0))
	search := func(part session.Session) {
		parts.Go(func() error {
			var found finder
			Rewrite(&part, found.visit)
			mu.Lock()
			defer mu.Unlock()
			all = append(all, found...)
			return nil
		})
	}
	header := *recorded
	header.Events = nil
	search(header)
	for events := range slices.Chunk(recorded.Events, eventsAtOnce) {
		search(session.Session{Events: events})
	}
	_ = parts.Wait() // No part fails.
	return s.with(all)
}

// LearnJSON returns s together with the secrets in the strings of a JSON value.
func (s *Secrets) LearnJSON(raw json.RawMessage) *Secrets {
	var found finder
	Visitor(found.visit).JSON(raw)
	return s.with(found)
}

// Session returns a copy of a session with the known secrets masked.
func (s *Secrets) Session(recorded *session.Session) *session.Session {
	if len(s.found) == 0 {
		return recorded
	}
	return Rewrite(recorded, s.Value)
}

// TaggedJSON masks the known secrets in the strings of a JSON value, with tags.
func (s *Secrets) TaggedJSON(raw json.RawMessage) json.RawMessage {
	return Visitor(func(key, text string) string { return underKey(s.tagged, key, text) }).JSON(raw)
}

// Value is Known for a text that may be a JSON value under a key.
func (s *Secrets) Value(key, text string) string { return underKey(s.Known, key, text) }

// underKey masks a text as it reads beside its key.
func underKey(mask func(string) string, key, text string) string {
	if keyed := withKey(key, text); keyed != text {
		if masked, ok := strings.CutPrefix(mask(keyed), key+`="`); ok {
			return strings.TrimSuffix(masked, `"`)
		}
	}
	return mask(text)
}

// withKey writes a word beside its key, which may be what shows that it is a secret.
func withKey(key, text string) string {
	if key == "" || strings.ContainsAny(text, " \n") {
		return text
	}
	return key + `="` + text + `"`
}

// A Visitor returns the new form of a text. key is set for a value in JSON.
type Visitor func(key, text string) string

// Rewrite copies a session with every text, its sub-agents' too, put through visit.
func Rewrite(s *session.Session, visit Visitor) *session.Session {
	if s == nil {
		return nil
	}
	out := *s
	out.Events = slices.Clone(s.Events)
	visit.all(&out.Dir, &out.Branch, &out.FinalDiff)
	for i := range out.Events {
		e := &out.Events[i]
		visit.all(&e.Text, &e.Speaker, &e.Typed, &e.Branch, &e.Command, &e.Dir)
		e.Child, e.Args, e.Raw = Rewrite(e.Child, visit), visit.JSON(e.Args), visit.JSON(e.Raw)
		e.Paths, e.Edits, e.Todos = visit.each(e.Paths), slices.Clone(e.Edits), slices.Clone(e.Todos)
		if e.View != nil {
			e.View = new(*e.View)
			visit.all(&e.View.Path, &e.View.Text)
		}
		e.Inputs = slices.Clone(e.Inputs)
		for j := range e.Inputs {
			visit.all(&e.Inputs[j].Name, &e.Inputs[j].Text)
		}
		for j := range e.Todos {
			visit.all(&e.Todos[j].Text)
		}
		for j := range e.Edits {
			visit.edit(&e.Edits[j])
		}
	}
	return &out
}

func (visit Visitor) all(texts ...*string) {
	for _, text := range texts {
		if *text != "" {
			*text = visit("", *text)
		}
	}
}

func (visit Visitor) each(texts []string) []string {
	texts = slices.Clone(texts)
	for i := range texts {
		visit.all(&texts[i])
	}
	return texts
}

func (visit Visitor) edit(e *session.Edit) {
	visit.all(&e.Path, &e.To, &e.Old, &e.New)
	if e.Before != nil {
		e.Before = new(visit("", *e.Before))
	}
	e.Hunks = slices.Clone(e.Hunks)
	for i := range e.Hunks {
		hunk := &e.Hunks[i]
		hunk.After = visit.each(hunk.After)
		visit.all(&hunk.Old, &hunk.New)
	}
}

// JSON puts the strings of a JSON value through visit. All else keeps its spelling.
func (visit Visitor) JSON(raw json.RawMessage) json.RawMessage {
	var out []byte
	copied := 0
	var walk func(key string, v gjson.Result)
	walk = func(key string, v gjson.Result) {
		switch v.Type {
		case gjson.String:
			if text := visit(key, v.Str); text != v.Str {
				out, copied = gjson.AppendJSONString(append(out, raw[copied:v.Index]...), text), v.Index+len(v.Raw)
			}
		case gjson.JSON:
			for name, member := range v.ForEach {
				if v.IsObject() {
					key = name.Str
					walk("", name)
				}
				walk(key, member)
			}
		}
	}
	if walk("", gjson.ParseBytes(raw)); out == nil {
		return raw
	}
	return append(out, raw[copied:]...)
}
