package disk

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

func wide(order binary.AppendByteOrder, text string) []byte {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestAByteOrderMarkSaysTheEncoding(t *testing.T) {
	for _, text := range []string{"", "a", "name: café 😀\r\n", strings.Repeat("{\"text\":\"一二三\"}\n", 999)} {
		for name, data := range map[string][]byte{
			"utf-8":        []byte(text),
			"utf-8 marked": []byte("\ufeff" + text),
			"utf-16le":     wide(binary.LittleEndian, "\ufeff"+text),
			"utf-16be":     wide(binary.BigEndian, "\ufeff"+text),
		} {
			if got, err := Decode(data); err != nil || string(got) != text {
				t.Errorf("%s: Decode = %.40q, %v; want %.40q", name, got, err, text)
			}
		}
	}
}

func TestAnotherEncodingIsRefusedWithItsLine(t *testing.T) {
	for data, want := range map[string]string{
		"a: 1\nb: caf\xe9\n":                      "line 2 is not UTF-8",
		string(wide(binary.LittleEndian, "a: 1")): "line 1 is not UTF-8",
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%q) = %v, want %q", data, err, want)
		}
	}
}

func TestAFileOverItsLimitIsRefused(t *testing.T) {
	const limit = 1 << 20
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, make([]byte, limit), 0o600); err != nil {
		t.Fatal(err)
	}
	if data, err := Read(path, limit); len(data) != limit || err != nil {
		t.Errorf("a file at the limit gives %d bytes and %v", len(data), err)
	}
	// No machine could load a file of this size, and the device never ends.
	if err := os.Truncate(path, 1<<40); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{path, "/dev/zero"} {
		_, err := Read(path, limit)
		if _, ok := errors.AsType[*TooLargeError](err); !ok || !strings.Contains(err.Error(), path+": the file is over the limit of 1 MiB") {
			t.Errorf("%s gives %v", path, err)
		}
	}
}
