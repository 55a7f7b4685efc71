package audit

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func FuzzALineReadsBackOnlyAsWritten(f *testing.F) {
	f.Add(`x,"summary":"`, "a\nb\xff", []byte(`{}`), uint16(9), byte(1))
	f.Add(`","detail":"AAAA","mac":"`+lineEnd, "", []byte{}, uint16(300), byte(0x20))
	k := deriveKeys(make([]byte, 32))
	f.Fuzz(func(t *testing.T, field, summary string, detail []byte, at uint16, flip byte) {
		field = strings.ToValidUTF8(field, "?")
		line, _, err := k.encode(Entry{Kind: field, Tool: field, Outcome: field}, k.encrypt(summary, detail), link{Seq: 6})
		must(t, err)
		got, err := k.record(line)
		if err != nil || got.Seq != 7 || seqOf(line) != 7 || got.Tool != field || got.Summary != summary || !bytes.Equal(got.Detail, detail) ||
			bytes.IndexByte(line, '\n') != len(line)-1 {
			t.Fatalf("%q gave %+v, %v", line, got, err)
		}
		place := int(at) % len(line)
		line[place] ^= max(flip, 1)
		for _, edited := range [][]byte{line, line[:place], detail} {
			if _, err := k.record(edited); !errors.Is(err, ErrDamaged) {
				t.Errorf("%q gave %v", edited, err)
			}
		}
	})
}
