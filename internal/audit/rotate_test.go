package audit

import (
	"testing"
	"time"

	"albert/internal/home/hometest"
)

func TestOnlyAnOldFileIsRotatedAndTheChainHolds(t *testing.T) {
	dir := tempDir(t)
	l := open(t, dir)
	rotate := func(age time.Duration, want int) {
		t.Helper()
		hometest.Must(t, l.Rotate(time.Now().Add(-age)))
		if segments, _, _ := listSegments(dir); len(segments) != want {
			t.Fatalf("there are %d files, want %d", len(segments), want)
		}
	}
	rotate(-time.Hour, 1)
	add(t, l, 3)
	rotate(time.Hour, 1)
	rotate(-time.Hour, 2)
	add(t, l, 1)
	wantIntact(t, l, 5)
}
