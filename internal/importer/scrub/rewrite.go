package scrub

import (
	"bytes"
	"encoding/json"
	"slices"

	"replaybench/fixtures/session"
)

// A visitor returns the new form of a text. name is its key in a tool's arguments.
type visitor func(name, text string, bulky bool) string

// rewrite copies a session with every text put through visit. It leaves out what
// no replay or report reads: the content of files, and unknown records.
func rewrite(s *session.Session, visit visitor) *session.Session {
	if s == nil {
		return nil
	}
	all := func(texts ...*string) {
		for _, text := range texts {
			if *text != "" {
				*text = visit("", *text, false)
			}
		}
	}
	out := *s
	out.Events, out.Skipped, out.FinalDiff = slices.Clone(s.Events), nil, ""
	all(&out.Dir, &out.Branch)
	for i := range out.Events {
		e := &out.Events[i]
		e.Text = visit("", e.Text, e.Kind == session.KindResult)
		if e.View != nil {
			e.Text = ""
		}
		e.View, e.Raw, e.Child, e.Args = nil, nil, rewrite(e.Child, visit), rewriteArgs(e.Args, visit)
		e.Paths, e.Edits, e.Todos = slices.Clone(e.Paths), slices.Clone(e.Edits), slices.Clone(e.Todos)
		all(&e.Speaker, &e.Typed, &e.Branch, &e.Command, &e.Dir)
		for j := range e.Paths {
			all(&e.Paths[j])
		}
		for j := range e.Todos {
			all(&e.Todos[j].Text)
		}
		for j := range e.Edits {
			edit := &e.Edits[j]
			edit.Before, edit.Hunks = nil, slices.Clone(edit.Hunks)
			all(&edit.Path, &edit.To, &edit.Old, &edit.New)
			for k := range edit.Hunks {
				hunk := &edit.Hunks[k]
				hunk.After = slices.Clone(hunk.After)
				all(&hunk.Old, &hunk.New)
				for l := range hunk.After {
					all(&hunk.After[l])
				}
			}
		}
	}
	return &out
}

func rewriteArgs(args json.RawMessage, visit visitor) json.RawMessage {
	var value any
	dec := json.NewDecoder(bytes.NewReader(args))
	if dec.UseNumber(); dec.Decode(&value) != nil {
		return nil
	}
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	if enc.SetEscapeHTML(false); enc.Encode(rewriteValue("", value, visit)) != nil {
		return nil
	}
	return bytes.TrimSpace(out.Bytes())
}

func rewriteValue(name string, value any, visit visitor) any {
	switch value := value.(type) {
	case string:
		return visit(name, value, true)
	case []any:
		for i := range value {
			value[i] = rewriteValue(name, value[i], visit)
		}
	case map[string]any:
		members := make(map[string]any, len(value))
		for key, member := range value {
			members[visit("", key, false)] = rewriteValue(key, member, visit)
		}
		return members
	}
	return value
}
