package guest

import (
	"bytes"
	"encoding/gob"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"albert/internal/home/hometest"
)

// The peer sends one request, and then anything at all.
func FuzzNamesCrossUnchangedAndNoiseEnds(f *testing.F) {
	var reply bytes.Buffer
	hometest.Must(f, gob.NewEncoder(&reply).Encode(Reply{Error: "e", Code: -1}))
	f.Add("/a\xff\x00\n", reply.Bytes())
	f.Add("", []byte("\xf8\x7f\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, name string, noise []byte) {
		ends := hometest.Value(unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0))
		near, far := hometest.Value(NewConn(ends[0])), hometest.Value(NewConn(ends[1]))
		defer near.Close()
		go func() {
			defer far.Close()
			if far.Send(Request{Claim: &Claim{Masks: []string{name}}}) == nil {
				_, _ = far.socket.Write(noise) // the reader may have left
			}
		}()
		var got Request
		if _, err := near.Receive(&got); err != nil || !slices.Equal(got.Claim.Masks, []string{name}) {
			t.Fatalf("got %+v, %v", got.Claim, err)
		}
		for range len(noise) + 1 {
			descriptors, err := near.Receive(&Reply{})
			if descriptors != nil {
				t.Fatalf("descriptors %v came from nowhere", descriptors)
			}
			if err != nil {
				return
			}
		}
		t.Error("it read more replies than there were bytes")
	})
}
