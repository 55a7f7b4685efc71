package tier0

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"albert/internal/home/hometest"
	"albert/internal/sandbox/javascript"
)

var limits = javascript.Limits{OutputBytes: 1000}

func record(length uint32, body string) []byte {
	drive := make([]byte, HeaderBytes)
	copy(drive, binary.BigEndian.AppendUint32([]byte(magic), length))
	return append(drive, body...)
}

func whole(body string) []byte { return record(uint32(len(body)), body) }

func newDrive(t *testing.T) *os.File {
	drive, err := os.Create(filepath.Join(t.TempDir(), "drive"))
	hometest.Must(t, err)
	t.Cleanup(func() { _ = drive.Close() })
	hometest.Must(t, drive.Truncate(DriveBytes))
	return drive
}

func TestOutputAtItsLimitComesBack(t *testing.T) {
	for _, size := range []int{0, 1000, MaxOutputBytes} {
		for _, unit := range []string{"\x00", "<", "\ufffd"} {
			drive, want := newDrive(t), javascript.Outcome{Output: strings.Repeat(unit, size), Problem: strings.Repeat(unit, 2000)}
			hometest.Must(t, Write(drive, Result{Outcome: want}))
			if got, err := ReadResult(drive, javascript.Limits{OutputBytes: size}); err != nil || got != want {
				t.Errorf("%d of %q: got %d bytes, %v", size, unit, len(got.Output), err)
			}
		}
	}
}

func TestRecordTooLargeLeavesTheDriveEmpty(t *testing.T) {
	drive := newDrive(t)
	if err := Write(drive, Job{Code: strings.Repeat("x", DriveBytes)}); err == nil {
		t.Error("the job was written")
	}
	if err := Read(drive, DriveBytes, new(Job)); !errors.Is(err, ErrEmpty) {
		t.Errorf("got %v", err)
	}
}

func TestBadResultsAreRefused(t *testing.T) {
	for want, drive := range map[string][]byte{
		"holds no record":         make([]byte, HeaderBytes),
		"claims 4294967295 bytes": record(1<<32-1, "{}"),
		"claims 30000 bytes":      record(30000, "{}"),
		"EOF":                     record(100, "{}"),
		"invalid character":       whole("\xff"),
		"over its limit":          whole(`{"Outcome":{"Output":"` + strings.Repeat("x", 3001) + `"}}`),
		"is over":                 whole(`{"Error":"` + strings.Repeat("x", 6001) + `"}`),
		`"\x1b[2J"`:               whole(`{"Error":"\u001b[2J"}`),
	} {
		if _, err := ReadResult(bytes.NewReader(drive), limits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func FuzzReadResult(f *testing.F) {
	f.Add(uint32(28), `{"Outcome":{"Output":"abc"}}`)
	f.Fuzz(func(t *testing.T, length uint32, body string) {
		if got, _ := ReadResult(bytes.NewReader(record(length, body)), limits); len(got.Output) > 3*limits.OutputBytes {
			t.Errorf("got %d bytes", len(got.Output))
		}
	})
}
