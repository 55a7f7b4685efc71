package crypt

import (
	"bytes"
	"encoding/hex"
	"testing"
)

func TestBox(t *testing.T) {
	box, other := NewBox(bytes.Repeat([]byte{1}, 32)), NewBox(bytes.Repeat([]byte{2}, 32))
	sealed := box.Seal([]byte("plain"))
	if plain, err := box.Open(sealed); err != nil || string(plain) != "plain" {
		t.Fatalf("Open: %q, %v", plain, err)
	}
	if bytes.Equal(sealed, box.Seal([]byte("plain"))) {
		t.Error("the same text encrypts the same twice")
	}
	if _, err := other.Open(sealed); err == nil {
		t.Error("another key opens it")
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		if _, err := box.Open(changed); err == nil {
			t.Errorf("opens with byte %d changed", i)
		}
		if _, err := box.Open(sealed[:i]); err == nil {
			t.Errorf("opens when cut to %d bytes", i)
		}
	}
}

func TestSumMatchesRFC4231(t *testing.T) {
	got := hex.EncodeToString(Sum([]byte("Jefe"), []byte("what do ya want for nothing?")))
	if want := "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
