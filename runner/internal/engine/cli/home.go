package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"replaybench/runner/internal/engine"
)

// InHome returns the absolute path of a name in the agent's home.
func (h *Host) InHome(name string) string { return filepath.Join(h.Home.Name(), name) }

// Write replaces whatever has this name in the agent's home, and returns its path.
func (h *Host) Write(name string, data []byte, mode os.FileMode) (string, error) {
	if err := h.makeRoom(name); err != nil {
		return "", err
	}
	return h.InHome(name), h.Home.WriteFile(name, data, mode)
}

// Link makes a name in the agent's home a link to target.
func (h *Host) Link(name, target string) error {
	if err := h.makeRoom(name); err != nil {
		return err
	}
	return h.Home.Symlink(target, name)
}

func (h *Host) makeRoom(name string) error {
	if err := h.Home.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return h.Home.RemoveAll(name)
}

// SaveImages puts a turn's images in the agent's home, and returns their paths.
func (h *Host) SaveImages(t engine.Turn) (paths []string, err error) {
	for i, image := range t.Images {
		extension := "png"
		if kind := strings.TrimPrefix(image.MediaType, "image/"); kind == "jpeg" || kind == "gif" || kind == "webp" {
			extension = kind
		}
		path, err := h.Write(fmt.Sprintf(".replaybench/images/%d-%d.%s", t.Number, i+1, extension), image.Data, 0o600)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// TextOnly returns the prompt for an agent that takes no images: it ends with a
// line for each, which says where the file is.
func (h *Host) TextOnly(t engine.Turn) (string, error) {
	paths, err := h.SaveImages(t)
	var text strings.Builder
	text.WriteString(t.Text)
	for _, path := range paths {
		fmt.Fprintf(&text, "\n[An image came with this message. It is saved as %s]", path)
	}
	return text.String(), err
}
