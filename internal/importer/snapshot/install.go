package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"replaybench/internal/disk"
)

// SettingsFile is where Claude Code keeps a project's settings, from its root.
const SettingsFile = ".claude/settings.json"

// hook is silent for a teammate who has not installed replaybench.
const hook = `{"hooks":[{"type":"command","command":"replaybench snapshot 2>/dev/null || true","timeout":10}]}`

// The events of Claude Code that start and end a turn.
const (
	turnStarts = "UserPromptSubmit"
	turnEnds   = "Stop"
)

// Install adds the hook to the Claude Code settings of the project at root, and
// reports whether they lacked it. All else in them is kept, in its order.
func Install(root string) (added bool, err error) {
	path := filepath.Join(root, SettingsFile)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	settings, err := readSettings(path)
	if err != nil {
		return false, err
	}
	indent := indentOf(settings)
	for _, event := range []string{turnStarts, turnEnds} {
		hooks, groups := gjson.GetBytes(settings, "hooks"), gjson.GetBytes(settings, "hooks."+event)
		switch {
		case hooks.Type != gjson.Null && !hooks.IsObject(), groups.Type != gjson.Null && !groups.IsArray():
			return false, fmt.Errorf(`%s: "hooks" must be an object, and its %q a list; mend that and try again`, path, event)
		case strings.Contains(groups.Raw, "replaybench snapshot"):
			continue
		case groups.IsArray():
			settings, err = sjson.SetRawBytes(settings, "hooks."+event+".-1", []byte(hook))
		default:
			settings, err = sjson.SetRawBytes(settings, "hooks."+event, []byte("["+hook+"]"))
		}
		if added = true; err != nil {
			return false, fmt.Errorf("%s: %w", path, err)
		}
	}
	if !added {
		return false, nil
	}
	var text bytes.Buffer
	if err := errors.Join(json.Indent(&text, settings, "", indent), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return false, err
	}
	return true, disk.Replace(path, append(text.Bytes(), '\n'))
}

func readSettings(path string) ([]byte, error) {
	data, err := disk.ReadText(path, disk.LargestSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if data = bytes.TrimSpace(data); len(data) == 0 {
		return []byte("{}"), nil
	}
	if err := json.Unmarshal(data, new(map[string]json.RawMessage)); err != nil || data[0] != '{' {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += bytes.Count(data[:syntax.Offset], []byte("\n"))
		}
		return nil, fmt.Errorf("%s:%d: the settings are not a JSON object; mend them and try again", path, line)
	}
	return data, nil
}

func indentOf(settings []byte) string {
	_, second, _ := bytes.Cut(settings, []byte("\n"))
	if width := len(second) - len(bytes.TrimLeft(second, " \t")); width > 0 {
		return string(second[:width])
	}
	return "  "
}
