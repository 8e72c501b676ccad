package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func wide(order binary.AppendByteOrder, text string) []byte {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	for _, text := range []string{"", "a", "name: café 😀\r\n", strings.Repeat("{\"text\":\"一二三\"}\n", 999)} {
		for name, data := range map[string][]byte{
			"utf-8":           []byte(text),
			"utf-8 marked":    []byte("\ufeff" + text),
			"utf-16le":        wide(binary.LittleEndian, text),
			"utf-16be":        wide(binary.BigEndian, text),
			"utf-16le marked": wide(binary.LittleEndian, "\ufeff"+text),
			"utf-16be marked": wide(binary.BigEndian, "\ufeff"+text),
		} {
			if got, err := Decode(data); err != nil || string(got) != text {
				t.Errorf("%s: Decode = %.40q, %v; want %.40q", name, got, err, text)
			}
			got, err := io.ReadAll(NewReader(iotest.OneByteReader(bytes.NewReader(data))))
			if err != nil || string(got) != text {
				t.Errorf("%s: NewReader gives %.40q, %v; want %.40q", name, got, err, text)
			}
		}
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	for data, want := range map[string]string{
		"a: 1\nb: caf\xe9\n": "line 2 is not valid UTF-8",
		"\xff\xfea\x00b":     "middle of a character",
	} {
		if _, err := Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Decode(%q) = %v, want %q", data, err, want)
		}
	}
}

func TestNewReaderKeepsReadErrors(t *testing.T) {
	if _, err := io.ReadAll(NewReader(iotest.TimeoutReader(strings.NewReader("short")))); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %v, want the reader's own error", err)
	}
}
