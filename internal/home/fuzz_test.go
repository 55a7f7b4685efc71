package home

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func FuzzTextReadsTheSameHoweverItIsSaved(f *testing.F) {
	f.Add([]byte("\ufeffa\r\n😀\rb"))
	f.Add([]byte("\xfe\xff\xd8\x00\x00a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := Text(data)
		if err != nil {
			return
		}
		saved := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(saved))) // numbers always encode
		for _, form := range [][]byte{[]byte(saved), wide} {
			if again, err := Text(form); err != nil || again != text || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
				t.Errorf("%q gave %q, %v", form, again, err)
			}
		}
	})
}
