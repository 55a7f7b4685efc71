package broker

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"albert/internal/home/hometest"
	"albert/internal/secret"
)

func FuzzALentSecretNeverCrossesAStream(f *testing.F) {
	f.Add("decoy/ke", "y\n", uint8(0))
	f.Add("\nZGVjb3kva2V5", "decoy\\/key", uint8(4))
	const lent = "decoy/key"
	all := needlesFor(secret.New(lent))
	f.Fuzz(func(t *testing.T, before, after string, size uint8) {
		raw := before + lent + after
		var out bytes.Buffer
		stream := newScrubber(&out, all)
		for piece := range slices.Chunk([]byte(raw), int(size)+1) {
			hometest.Value(stream.Write(piece))
		}
		hometest.Must(t, stream.finish())
		if out.Len() != len(raw) || out.String() != all.text(raw) || strings.Contains(out.String(), lent) {
			t.Errorf("got %q", &out)
		}
	})
}
