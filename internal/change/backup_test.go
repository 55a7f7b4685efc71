package change

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"albert/internal/home/hometest"
)

func TestASnapshotTakesNoHalfLandedSet(t *testing.T) {
	dir, to := t.TempDir(), filepath.Join(t.TempDir(), "snapshot")
	name := label{time: 1, id: keyOf("a"), conversation: keyOf("b"), kind: precious}.name()
	hometest.Must(t, errors.Join(os.WriteFile(filepath.Join(dir, name), []byte("torn"), 0o600), os.WriteFile(filepath.Join(dir, pendingFile), nil, 0o600)))
	if err := linkPacks(dir, to); !errors.Is(err, errLanding) {
		t.Fatalf("got %v", err)
	}
	hometest.Must(t, os.Remove(filepath.Join(dir, pendingFile)))
	hometest.Must(t, Snapshot(t.Context(), dir, to))
	lost, err := Relocate(to, filepath.Clean)
	hometest.Must(t, err)
	hometest.WantError(t, errors.Join(lost...), name, "damaged")
}
