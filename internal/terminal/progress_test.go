package terminal

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressShowsOnlyLongWorkOnATerminal(t *testing.T) {
	const erase = "\r\x1b[J"
	for _, tc := range []struct {
		name  string
		moves bool
		takes time.Duration
		want  string
	}{
		{"long work", true, 1200 * time.Millisecond, "0s · undoing" + erase + "1s · undoing" + erase},
		{"short work", true, 400 * time.Millisecond, ""},
		{"a pipe", false, time.Minute, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			screen := &Screen{out: &out, moves: tc.moves, size: func() (int, int) { return 80, 24 }}
			over := screen.Progress(func() string { return "undoing" })
			time.Sleep(tc.takes)
			if over(); out.String() != tc.want {
				t.Errorf("%s shows %q, want %q", tc.name, out.String(), tc.want)
			}
		})
	}
}
