// Package tools holds the built-in agent's tools. The file tools cannot leave
// the work tree, and the shell runs in the trial's sandbox.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"replaybench/fixtures/session"
	"replaybench/internal/sandbox"
	"replaybench/internal/text/words"
	"replaybench/runner/internal/engine"
	"replaybench/runner/internal/engine/builtin/chat"
)

// A Kit is the tools of one environment.
type Kit struct {
	root *os.Root
	box  *sandbox.Box
}

// Open returns the tools for the work tree at dir. The caller must Close them.
func Open(dir string, box *sandbox.Box) (*Kit, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Kit{root, box}, nil
}

// Close releases the work tree.
func (k *Kit) Close() error { return k.root.Close() }

// args holds the arguments of any tool.
type args struct {
	Path       string `json:"path"`
	Offset     int    `json:"offset"`
	Limit      int    `json:"limit"`
	Content    string `json:"content"`
	OldString  string `json:"old_string"`
	NewString  string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all"`
	Command    string `json:"command"`
	Timeout    int    `json:"timeout"`
	Pattern    string `json:"pattern"`
	Glob       string `json:"glob"`
}

type tool struct {
	chat.Tool
	action session.Action
	// run's error is shown to the model, unless it is a brokenError.
	run func(k *Kit, ctx context.Context, a args) (string, error)
}

// brokenError is a fault of the machine, which the model must not be asked to
// work around.
type brokenError struct{ error }

func property(kind, description string) map[string]any {
	return map[string]any{"type": kind, "description": description}
}

var pathProperty = property("string", "Path from the repository's root.")

var all = []tool{readTool, writeTool, editTool, bashTool, grepTool, globTool}

// Descriptions describes the tools to a model.
func Descriptions() []chat.Tool {
	descriptions := make([]chat.Tool, len(all))
	for i, t := range all {
		descriptions[i] = t.Tool
	}
	return descriptions
}

// A Use is one call of a tool, which may be malformed.
type Use struct {
	kit     *Kit
	tool    tool
	raw     json.RawMessage
	args    args
	problem error
}

// Parse reads a call. What is wrong with it becomes its result.
func (k *Kit) Parse(name, arguments string) Use {
	u := Use{kit: k, tool: tool{Tool: chat.Tool{Name: name}}, raw: json.RawMessage(arguments)}
	var given map[string]json.RawMessage
	if err := json.Unmarshal(u.raw, &given); err != nil || given == nil {
		u.raw, _ = json.Marshal(map[string]string{"malformed": arguments})
		u.problem = errors.New("the arguments are not a JSON object")
	}
	i := slices.IndexFunc(all, func(t tool) bool { return t.Name == name })
	if i < 0 {
		names := make([]string, len(all))
		for i, t := range all {
			names[i] = t.Name
		}
		u.problem = fmt.Errorf("there is no tool %q; %s", name, words.Suggest(name, names))
		return u
	}
	if u.tool = all[i]; u.problem != nil {
		return u
	}
	if err, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(u.raw, &u.args)); ok {
		u.problem = fmt.Errorf("the argument %q cannot be a %s", err.Field, err.Value)
	}
	for _, key := range u.tool.Required {
		if value, ok := given[key]; !ok || string(value) == "null" {
			u.problem = fmt.Errorf("the argument %q is missing", key)
		}
	}
	u.args.Path = k.local(u.args.Path)
	return u
}

// Event returns the call as a session records it, less its ID.
func (u Use) Event() session.Event {
	e := session.Event{Kind: session.KindCall, Tool: u.tool.Name, Args: u.raw, Action: u.tool.action, Command: u.args.Command}
	if u.args.Path != "" {
		e.Paths = []string{u.args.Path}
	}
	switch u.tool.Name {
	case writeTool.Name:
		e.Edits = []session.Edit{{Op: session.EditWrite, Path: u.args.Path, New: u.args.Content}}
	case editTool.Name:
		e.Edits = []session.Edit{{Op: session.EditReplace, Path: u.args.Path, Old: u.args.OldString, New: u.args.NewString, All: u.args.ReplaceAll}}
	}
	return e
}

// Run returns what the model is told, which is never empty. An error ends the turn.
func (u Use) Run(ctx context.Context) (output string, failed bool, err error) {
	if err = u.problem; err == nil {
		output, err = u.tool.run(u.kit, ctx, u.args)
	}
	broken, isBroken := errors.AsType[brokenError](err)
	switch {
	case ctx.Err() != nil:
		return "", true, context.Cause(ctx)
	case isBroken:
		return "", true, broken.error
	case errors.Is(err, syscall.ENOSPC):
		return "", true, &engine.Fatal{Err: err}
	case err != nil:
		output = strings.TrimSpace(output + "\nerror: " + err.Error())
	case strings.TrimSpace(output) == "":
		output = "(no output)"
	}
	return strings.ToValidUTF8(output, "\uFFFD"), err != nil, nil
}
