package edge

import (
	"bytes"
	"testing"

	"albert/internal/home/hometest"
)

func FuzzAFrameHasOneSpellingAndKeepsToItsLimits(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x03GET\x00\x00\x00\x00rest"))
	f.Add([]byte("\x00\x00\x00\x05GETxx\x00\x00\x00\x00"))
	f.Add([]byte("\x00\x00\x00\x00\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, sent []byte) {
		from := bytes.NewReader(sent)
		fields, err := readFrame(from, 4, 64)
		if err != nil {
			return
		}
		var again bytes.Buffer
		hometest.Must(t, writeFrame(&again, fields...))
		if len(fields[0]) > 4 || len(fields[1]) > 64 || !bytes.Equal(again.Bytes(), sent[:len(sent)-from.Len()]) {
			t.Errorf("got %q", fields)
		}
	})
}
