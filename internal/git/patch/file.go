package patch

import (
	"bytes"
	"fmt"
	"io"

	"replaybench/internal/disk"
)

// ReadFile returns the patch in a file as git wrote it, though an editor or a
// shell has since given it a byte order mark, UTF-16 or Windows line ends.
func ReadFile(path string, limit int64) ([]byte, error) {
	saved, err := disk.Read(path, limit)
	if err != nil {
		return nil, err
	}
	diff, err := io.ReadAll(disk.UTF8(bytes.NewReader(saved)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// Git never ends a header with a carriage return. Elsewhere one is content.
	if header, _, _ := bytes.Cut(diff, []byte("\n")); bytes.HasSuffix(header, []byte("\r")) {
		diff = bytes.ReplaceAll(diff, []byte("\r\n"), []byte("\n"))
	}
	// Git ends every line, and a binary file's data with a blank one. Editors drop both.
	if len(diff) > 0 && !bytes.HasSuffix(diff, []byte("\n")) {
		diff = append(diff, '\n')
	}
	endsInBinary := bytes.LastIndex(diff, []byte(BinaryMark)) > bytes.LastIndex(diff, []byte("\ndiff --git "))
	if endsInBinary && !bytes.HasSuffix(diff, []byte("\n\n")) {
		diff = append(diff, '\n')
	}
	if _, err := Entries(diff); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return diff, nil
}
