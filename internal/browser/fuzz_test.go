package browser

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzOnlyWholeMessagesArePassedOn(f *testing.F) {
	f.Add("{\"id\":1,\"result\":{}}\x00{\"method\":\"m\",\"error\":{}}\x00{\"id\":2}")
	f.Add("{}\x00{\x00{}\x00")
	f.Fuzz(func(t *testing.T, stream string) {
		sent := strings.Split(stream, "\x00")
		sent = sent[:len(sent)-1]
		want := errEnded
		if bad := slices.IndexFunc(sent, func(one string) bool { return json.Unmarshal([]byte(one), &message{}) != nil }); bad >= 0 {
			sent, want = sent[:bad], errGarbled
		}
		p := &pipe{life: t.Context(), messages: make(chan message, len(stream))}
		if err := p.receive(iotest.OneByteReader(strings.NewReader(stream))); !errors.Is(err, want) || len(p.messages) != len(sent) {
			t.Errorf("got %d messages and %v, want %d and %v", len(p.messages), err, len(sent), want)
		}
	})
}
