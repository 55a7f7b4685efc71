package edge

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
)

func TestTheOrchestratorDistrustsTheEdge(t *testing.T) {
	frame := func(body []byte) []byte {
		var out bytes.Buffer
		if err := writeFrame(&out, []byte("POST"), []byte("a=b"), []byte("proof"), body); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	whole := frame([]byte("\x00raw\xff"))
	var got []Request
	handle := func(r Request) (int, string) {
		got = append(got, r)
		return 200, ""
	}
	if err := answer(bytes.NewReader(frame(make([]byte, maxBodyBytes+1))), io.Discard, handle); !strings.Contains(err.Error(), "the limit") {
		t.Errorf("an oversized body gave %v", err)
	}
	if err := answer(bytes.NewReader(append(whole, whole[:len(whole)-1]...)), io.Discard, handle); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a cut frame gave %v", err)
	}
	if len(got) != 1 || got[0].Method+got[0].Query+got[0].Proof+string(got[0].Body) != "POSTa=bproof\x00raw\xff" {
		t.Errorf("the handler got %d requests, and should get only the whole one, unchanged", len(got))
	}
}
